"""Two columns of ids, made ready to send: as positions in a list of vertices, or if they are text as CSV."""

import io
import unicodedata

import numpy as np
import pandas as pd

from ._edges import Array, Edges
from ._frames import Column, EdgeColumns

ROWS_AT_ONCE = 4096  # whose strings stay in the processor's cache from one pass to the next


def _factorized(column: Column) -> tuple[Array, Column]:
    """Each row's position among the column's distinct values, and those."""
    if column.dtype == np.int64 or column.dtype == np.int32:
        values = column.to_numpy()
        if values.min() >= 0 and values.max() < len(values):  # a table in place of hashing is eight times as fast
            used = np.zeros(values.max() + 1, bool)
            used[values] = True
            return (used.cumsum(dtype=np.int32) - 1)[values], pd.Series(used.nonzero()[0])
    if column.dtype == object or getattr(column.dtype, "storage", None) == "python":
        # Without the None, strings would be compared as C strings, and so only up to a NUL.
        codes, objects = pd.factorize(np.append(np.asarray(column), np.array([None])))
        codes, distinct = codes[:-1], pd.Series(objects, dtype=object)
    else:
        codes, index = pd.factorize(column)
        distinct = pd.Series(index)
    if codes.min() < 0:
        raise ValueError(f"row {codes.argmin()} of the column {column.name!r} has no id; drop such rows")
    return codes, distinct


def numbered(columns: EdgeColumns) -> Edges:
    (sources, firsts), (targets, seconds) = _factorized(columns.source), _factorized(columns.target)
    if columns.two_mode:
        vertices = firsts.tolist() + seconds.tolist()
    else:
        if firsts.dtype != seconds.dtype:  # a common type could round large integers
            firsts, seconds = (pd.Series(part.tolist(), dtype=object) for part in (firsts, seconds))
        places, distinct = _factorized(pd.concat([firsts, seconds], ignore_index=True))
        of_source, of_target = np.split(places.astype(np.uint32), [len(firsts)])
        vertices, sources, targets = distinct.tolist(), of_source[sources], of_target[targets]
    first_side = len(firsts) if columns.two_mode else None
    return Edges(
        vertices, sources, targets, columns.weights, columns.directed, first_side=first_side, names=columns.names
    )


def _quoted_rows(columns: list[list[str]]) -> str:
    width, count = len(columns), len(columns[0])
    pieces = (["", '","'] * (width - 1) + ["", '"\n"']) * count
    for place, cells in enumerate(columns):
        pieces[2 * place :: 2 * width] = cells
    return '"' + "".join(pieces)[:-1]


def as_csv(columns: EdgeColumns) -> bytes | None:
    """The daemon tells strings apart several times as fast as pandas does, so these are sent as they are.

    None unless all ids are strings that need no escape and no check: of two spellings of one id, one is not in NFC.
    """
    if not all(
        end.dtype == object or isinstance(end.dtype, pd.StringDtype) for end in (columns.source, columns.target)
    ):
        return None
    parts = [columns.source.array, columns.target.array]
    if columns.weights is not None:
        codes, weights = pd.factorize(columns.weights, use_na_sentinel=False)
        parts.append(pd.array(np.array(list(map(repr, weights.tolist())), object)[codes], object))
    header = _quoted_rows([[name] for name in columns.names.values()])
    header_as_row = f'"{columns.names["source"]}","{columns.names["target"]}"'  # which the daemon would pass over
    file = io.BytesIO()
    file.write(header.encode())
    for start in range(0, len(columns.source), ROWS_AT_ONCE):
        cells = [np.asarray(part[start : start + ROWS_AT_ONCE]).tolist() for part in parts]
        try:
            rows = _quoted_rows(cells)
        except TypeError:
            return None
        only_our_quotes = (header + rows).count('"') == 2 * len(cells) * (len(cells[0]) + 1)
        if not only_our_quotes or header_as_row in rows or not unicodedata.is_normalized("NFC", rows):
            return None
        file.write(rows.encode())
    return file.getvalue()
