import os
import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

import orrery

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("ORRERY_PROGRAM", ROOT / "build" / "orrery")).resolve()
Upload = Callable[..., orrery.Graph]


@pytest.fixture(scope="session")
def client() -> Iterator[orrery.Client]:
    with orrery.local(PROGRAM, threads=1) as client:
        yield client


@pytest.fixture
def upload(client: orrery.Client) -> Upload:
    """Under a name that no other graph has."""
    return lambda data, **options: client.upload(uuid.uuid4().hex, data, **options)


def reopened(client: orrery.Client, graph: orrery.Graph) -> orrery.Graph:
    """As another process has it, with nothing but what the daemon stores."""
    return orrery.connect(client.url).graph(graph.name)


def typed(values: Any) -> list[tuple[str, str]]:
    """Comparable so that 1, 1.0, True and "1" all differ."""
    return sorted((type(value).__name__, repr(value)) for value in values)


def edges_of(graph: orrery.Graph) -> dict[tuple[Any, Any], float]:
    table = graph.table("edges")
    return dict(zip(zip(table["source"], table["target"], strict=True), table["weight"], strict=True))


def code_in(page: Path, client: orrery.Client) -> str:
    """A page's Python, aimed at this daemon."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert '"http://localhost:7447"' in blocks[0]
    return "".join(blocks).replace("http://localhost:7447", client.url)
