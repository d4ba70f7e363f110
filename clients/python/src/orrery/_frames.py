"""Which columns of a DataFrame are its edges. The daemon tells from the first rows, as it would for a file."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._edges import Array, Edges

Column: TypeAlias = "pd.Series[Any]"
Ask = Callable[[bytes, dict[str, Any]], dict[str, Any]]  # from a file and its options to how it would be read

ROWS_ASKED_ABOUT = 1000  # as many as the daemon weighs in a file
USES = ("source", "target", "weight")
SAMPLE_FORM = {"format": "edges", "delimiter": "comma", "comments": False, "merge_ids": False}


@dataclass
class EdgeColumns:
    source: Column
    target: Column
    weights: Array | None
    names: dict[str, str]  # the daemon's, by use
    two_mode: bool
    directed: bool | None

    @property
    def rearranged(self) -> bool:
        """Whether columns without names are not the first, in order. An append would go by their places in a CSV."""
        places = enumerate(self.names.values(), 1)
        return any(name.startswith("column ") and name != f"column {place}" for place, name in places)


def is_adjacency(frame: pd.DataFrame) -> bool:
    return len(frame) > 0 and frame.index.equals(frame.columns) and not isinstance(frame.index, pd.RangeIndex)


def from_adjacency(frame: pd.DataFrame) -> Edges:
    weights = frame.to_numpy(np.float64)
    rows, columns = weights.nonzero()
    return Edges(frame.index.tolist(), rows, columns, weights[rows, columns], not np.array_equal(weights, weights.T))


def pick_columns(frame: pd.DataFrame, options: dict[str, Any], ask: Ask) -> EdgeColumns:
    """Takes the options that concern columns out of `options`."""
    if isinstance(frame.index, pd.MultiIndex) and all(frame.index.names):  # as groupby leaves the ends
        frame = frame.reset_index()
    reading, titles = _ask_about(frame, options, ask)
    columns = {use: frame.iloc[:, _place_of(reading[use], titles)] for use in (*USES, "type") if use in reading}
    names = {use: reading[use] for use in USES if use in reading}
    for name in (*SAMPLE_FORM, "header", *names):
        options.pop(name, None)
    return EdgeColumns(
        columns["source"],
        columns["target"],
        columns["weight"].to_numpy(np.float64, na_value=np.nan) if "weight" in columns else None,
        names,
        bool(reading.get("two_mode")),
        _stated_direction(columns["type"]) if "type" in columns and options.get("directed") is None else None,
    )


def _ask_about(frame: pd.DataFrame, options: dict[str, Any], ask: Ask) -> tuple[dict[str, Any], list[str]]:
    """The daemon's reading, and what it calls each column."""
    labels = list(frame.columns)
    named = not all(isinstance(label, int) for label in labels)
    names = [str(label) if named else "" for label in labels]
    picked = {use: labels.index(options[use]) for use in USES if use in options and options[use] in labels}
    chosen = {use: names[place] or place + 1 for use, place in picked.items()}
    sample = frame.head(ROWS_ASKED_ABOUT).to_csv(
        index=False, header=names if named else False, quoting=csv.QUOTE_NONNUMERIC
    )
    reading = ask(sample.encode(), {**options, **chosen, **SAMPLE_FORM, "header": named})
    return reading, [name or f"column {place + 1}" for place, name in enumerate(names)]


def _place_of(title: str, titles: list[str]) -> int:
    places = [place for place, other in enumerate(titles) if other.strip() == title.strip()]
    if len(places) != 1:
        raise ValueError(f"give the column {title!r} a short name that no other has")
    return places[0]


def _stated_direction(column: Column) -> bool:
    """Gephi's column of `Directed` and `Undirected`."""
    undirected = {str(word).strip().lower() == "undirected" for word in column.unique()}
    if len(undirected) > 1:
        raise ValueError(f"the column {column.name!r} has directed and undirected edges; say directed=True or False")
    return not undirected.pop()
