"""A job, and its results."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from tqdm.auto import tqdm

from ._errors import JobError
from ._results import Result
from ._stored import StoredGraph

OPEN = ("queued", "running")
POLL_SECONDS = 0.25  # the daemon answers as soon as the job ends, so this only paces the bar
PLOT = "plot.svg"


def with_job_ids(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value.id if isinstance(value, Job) else value for name, value in values.items()}


@dataclass(frozen=True)
class Plot:
    """A figure, which Jupyter shows."""

    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.svg, "utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class Job:
    """Comes from `Graph.run`, `Graph.submit` or `Client.job`."""

    def __init__(self, stored: StoredGraph, info: dict[str, Any]) -> None:
        self.id: int = info["id"]
        self.type: str = info["type"]
        self._stored = stored
        self._http = stored.http
        self._path = f"jobs/{self.id}"
        self._info = info

    @property
    def info(self) -> dict[str, Any]:
        """The job as the daemon describes it now."""
        if self._info["status"] in OPEN:
            self._info = self._http.json("GET", self._path)
        return self._info

    @property
    def status(self) -> str:
        return str(self.info["status"])

    @property
    def summary(self) -> dict[str, Any]:
        """Empty until the job has succeeded."""
        return dict(self.info["summary"] or {})

    @property
    def url(self) -> str:
        """Its address in the explorer."""
        return f"{self._http.url}/#{urlencode({'graph': self._stored.name, 'job': self.id})}"

    def wait(self, *, progress: bool = True) -> "Job":
        """Raises JobError unless it succeeds. An interrupt leaves it running."""
        form = "{l_bar}{bar}| {elapsed}{postfix}"
        with tqdm(desc=self.type, total=1, bar_format=form, leave=False, disable=not progress) as bar:
            while self._info["status"] in OPEN:
                self._info = self._http.json("GET", self._path, {"wait": POLL_SECONDS})
                state = self._info["progress"]
                bar.n = state["fraction"]
                bar.set_postfix_str(state.get("waiting") or state["phase"] or self._info["status"])
        if self._info["status"] != "succeeded":
            raise JobError(self._info["error"] or {"code": "cancelled", "detail": f"job {self.id} was cancelled"})
        return self

    def cancel(self) -> None:
        """Leaves a job that has ended as it is."""
        self._info = self._http.json("POST", f"{self._path}/cancel")

    def delete(self) -> None:
        self._http.delete(self._path)

    def table(self, name: str, /, **query: Any) -> pd.DataFrame:
        """Any table of the job, such as "membership". Vertices are the graph's own objects, also in the query."""
        return self._result(name).table(with_job_ids(query))

    def get(self, name: str, /, **query: Any) -> Any:
        """Any other result, such as "vertex" or "infer": parsed if it is JSON, and otherwise as bytes."""
        return self._result(name).document(with_job_ids(query))

    def changes(self, **query: Any) -> pd.DataFrame:
        """The vertices that are new, gone or moved since the job that this one was aligned to."""
        return self.table("changes", **query)

    def plot(self, **query: Any) -> Plot:
        return Plot(self.get(PLOT, **query).decode())

    def _result(self, name: str) -> Result:
        return Result(self._stored, "/v1/jobs/{id}", self._path, name, self._info["version"])

    def _repr_svg_(self) -> str | None:
        return self.plot().svg if PLOT in self.info["links"] else None

    def __repr__(self) -> str:
        return f"<orrery.Job {self.id}: {self.type}, {self._info['status']}, {self.url}>"
