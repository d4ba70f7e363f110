"""The code in the docs, as it stands there but for the daemon's address."""

from typing import Any

import orrery
from conftest import ROOT, code_in


def test_the_walk_through_all_four_jobs(client: orrery.Client) -> None:
    made: dict[str, Any] = {}
    for _ in range(2):  # as a notebook is run again
        exec(code_in(ROOT / "docs/python.md", client), made)
    team = made["communities"].index // 100
    assert made["communities"]["level1"].groupby(team).nunique().tolist() == [1, 1, 1]
    assert made["features"].shape == (300, 16) and list(made["roles"].index) == list(range(300))
    assert (made["alike"].index < 100).all()
    guesses = made["guesses"]
    assert len(guesses) == 225
    assert (guesses["label"] == [["sales", "design", "legal"][person // 100] for person in guesses.index]).mean() > 0.95
    suggested = made["suggested"]
    assert (suggested["other"] // 100 == suggested.index // 100).mean() > 0.9
    assert made["changes"].loc[300, "change"] == "new"
