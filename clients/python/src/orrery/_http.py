"""Requests to one daemon, repeated while it is away or busy."""

import contextlib
import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import numpy as np
import requests
import urllib3
from pandas.api.types import is_list_like

from ._errors import OrreryError, UnreachableError

Answer = TypeVar("Answer")
Query = Mapping[str, Any]

WORTH_REPEATING = {429, 502, 503, 504}  # a proxy gives 502 and 504 while the daemon restarts
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 5.0
CONNECT_SECONDS = 10
LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def path_of(*parts: object) -> str:
    return "/".join(quote(str(part), safe="") for part in parts)


def query_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return ",".join(map(query_text, value)) if is_list_like(value) else str(value)


def json_body(value: Any) -> bytes:
    """NumPy's scalars and arrays, and pandas' indexes, all have `tolist`."""
    return json.dumps(value, default=lambda item: item.tolist() if hasattr(item, "tolist") else list(item)).encode()


def whole_body(response: requests.Response) -> bytes:
    return bytes(response.raw.read())


def problem_of(response: requests.Response) -> OrreryError:
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        return OrreryError(response.json())
    detail = f"the reply {response.status_code} {response.reason} is not Orrery's; check the address and any proxy"
    return OrreryError({"code": "unexpected_reply", "detail": detail, "status": response.status_code})


class Http:
    def __init__(self, url: str, api_key: str | None, patience: float) -> None:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if "@" in parts.netloc or parts.query or parts.fragment or parts.scheme not in ("http", "https"):
            raise ValueError("give an address such as http://localhost:7447, and any key as api_key=")
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):  # requests would quote the header in its complaint
            raise ValueError("the API key has characters that a header cannot hold")

        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {key}"
            return request

        self.url = parts.geturl().rstrip("/")
        self.patience = patience
        self.session = requests.Session()
        self.session.headers["Accept-Encoding"] = "identity"
        self.session.auth = authorize if key else None
        self.session.trust_env = parts.hostname not in LOOPBACK  # no proxy can reach this machine's loopback

    def send(
        self,
        method: str,
        path: str,
        query: Query | None = None,
        body: bytes | Path | None = None,
        *,
        read: Callable[[requests.Response], Answer],
        idempotency_key: str | None = None,
        patience: float | None = None,
    ) -> Answer:
        """Every call is safe to repeat: one that would count twice has an idempotency key."""
        params = {name: query_text(value) for name, value in (query or {}).items() if value is not None}
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        left, pause, maybe_done = self.patience if patience is None else patience, FIRST_PAUSE, False
        while True:
            try:
                with self._request(method, path, params, headers, body) as response:
                    deleted_before = maybe_done and method == "DELETE" and response.status_code == 404
                    if response.status_code < 300 or deleted_before:
                        return read(response)
                    error, asked = problem_of(response), response.headers.get("Retry-After", "")
            except (requests.RequestException, urllib3.exceptions.HTTPError) as cause:
                # Only its words are kept, since it holds the request and so the key.
                error = UnreachableError({"code": "unreachable", "detail": f"no answer from {self.url}: {cause}"})
                asked = ""
            maybe_done |= error.code in ("unreachable", "unexpected_reply")
            seconds = max(float(asked), FIRST_PAUSE) if asked.isdecimal() else pause
            if seconds > left or not (error.status is None or error.status in WORTH_REPEATING):
                raise error
            time.sleep(seconds)
            left, pause = left - seconds, min(2 * pause, LONGEST_PAUSE)

    def _request(
        self, method: str, path: str, params: dict[str, str], headers: dict[str, str], body: bytes | Path | None
    ) -> requests.Response:
        with body.open("rb") if isinstance(body, Path) else contextlib.nullcontext(body) as data:
            response = self.session.request(
                method,
                f"{self.url}/v1/{path}",
                params,
                data,
                headers,
                stream=True,
                allow_redirects=False,
                timeout=(CONNECT_SECONDS, None),
            )
        response.raw.enforce_content_length = True  # urllib3 1 lets a body be cut short
        return response

    def get(self, path: str, query: Query | None = None) -> bytes:
        return self.send("GET", path, query, read=whole_body)

    def json(
        self, method: str, path: str, query: Query | None = None, body: bytes | Path | None = None, **how: Any
    ) -> Any:
        return self.send(method, path, query, body, read=requests.Response.json, **how)

    def delete(self, path: str, query: Query | None = None) -> None:
        self.send("DELETE", path, query, read=whole_body)
