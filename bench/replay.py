"""Replays a log of dated edges a day at a time, with each job aligned to the one before, and prints how the chain does.

    python bench/replay.py LOG [--types roles gne] [--first DAY] [--last DAY]

LOG is a CSV file, which may be gzipped, with the columns source, target, weight and timestamp (Unix seconds). Rows
without a positive weight are left out, and days are counted among those that then have a row.
"""

from __future__ import annotations

import argparse
import csv
import gzip
import io
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from client import Client, Daemon
from scoring import Array, print_table, unit

Edge = tuple[str, str, str]

SECONDS_A_DAY = 86400
NEAREST = 10
SAMPLED_VERTICES = 100


def read_days(log: Path) -> list[list[Edge]]:
    days = defaultdict(list)
    with gzip.open(log, "rt") if log.suffix == ".gz" else log.open() as file:
        for row in csv.DictReader(file):
            if float(row["weight"]) > 0:
                days[float(row["timestamp"]) // SECONDS_A_DAY].append((row["source"], row["target"], row["weight"]))
    return [days[day] for day in sorted(days)]


def as_file(edges: list[Edge]) -> bytes:
    return ("source,target,weight\n" + "".join(",".join(edge) + "\n" for edge in edges)).encode()


def column(orrery: Client, job: Any, table: str, field: str) -> dict[str, str]:
    """By id. A list gives its first item."""
    rows = csv.reader(
        io.StringIO(orrery.call("GET", f"/v1/jobs/{job['id']}/{table}.csv", fields=f"id,{field}").decode())
    )
    next(rows)
    return {row[0]: row[1] for row in rows}


def groups_of(orrery: Client, job: Any) -> dict[str, str]:
    """Each vertex's role, or its top community."""
    return column(orrery, job, *(("roles", "role") if job["type"] == "roles" else ("membership", "path")))


def count_of(job: Any) -> int:
    summary = job["summary"]
    return int(summary["roles"] if job["type"] == "roles" else summary["levels"][0]["communities"])


def fit_of(orrery: Client, job: Any, edges: list[Edge]) -> float:
    """Of communities, the top level's modularity. Of roles, the bits that the role at one end of an edge gives of that
    at the other, which is the gain in log-likelihood an edge of a degree-corrected block model."""
    if job["type"] == "gne":
        return float(job["summary"]["levels"][0]["modularity"])
    role = groups_of(orrery, job)
    ends = np.array([(int(role[source]), int(role[target])) for source, target, _ in edges])
    joint = np.zeros((ends.max() + 1,) * 2)
    np.add.at(joint, tuple(ends.T), 1 / len(edges))
    apart = np.outer(joint.sum(1), joint.sum(0))
    return float((joint[joint > 0] * np.log2(joint[joint > 0] / apart[joint > 0])).sum())


@dataclass
class Vectors:
    ids: list[str]
    rows: Array

    @staticmethod
    def of(orrery: Client, job: Any) -> Vectors:
        table = "factors" if job["type"] == "roles" else "features"
        return Vectors(list(groups_of(orrery, job)), unit(orrery.matrix(job, table)))

    def nearest(self, ids: list[str]) -> list[set[str]]:
        """As `similar` finds them: by cosine, and equals in id order."""
        position = {name: row for row, name in enumerate(self.ids)}
        chosen = [position[name] for name in ids]
        cosines = (self.rows[chosen] @ self.rows.T).round(12)
        cosines[range(len(chosen)), chosen] = -2
        least = np.partition(cosines, -min(NEAREST, len(self.ids)), axis=1)[:, -min(NEAREST, len(self.ids))]
        close = [np.flatnonzero(row >= bar) for row, bar in zip(cosines, least, strict=True)]
        return [
            {self.ids[other] for other in some[np.argsort(-row[some], kind="stable")[:NEAREST]]}
            for row, some in zip(cosines, close, strict=True)
        ]


def nearest_kept(orrery: Client, earlier: Any, job: Any) -> float:
    before, now = Vectors.of(orrery, earlier), Vectors.of(orrery, job)
    sample = np.random.default_rng(len(now.ids)).permutation(before.ids)[:SAMPLED_VERTICES].tolist()
    return float(np.mean([len(a & b) for a, b in zip(before.nearest(sample), now.nearest(sample), strict=True)]))


def map_shift(orrery: Client, earlier: Any, job: Any) -> float:
    """How far the earlier vertices lie from where they did, on the mean. The map's radius is 1."""
    before, now = (dict(zip(groups_of(orrery, one), orrery.matrix(one, "map"), strict=True)) for one in (earlier, job))
    return float(np.linalg.norm([now[name] - point for name, point in before.items()], axis=1).mean())


def beside_fresh(orrery: Client, job: Any, edges: list[Edge], seed: int, params: dict[str, Any]) -> dict[str, float]:
    light = {"outputs": ["map"]} if job["type"] == "gne" else {}
    fresh = orrery.job(job["graph"], job["type"], **(params | light | {"seed": seed}))
    seen = {"groups": count_of(job), "fresh groups": count_of(fresh)}
    fits = {"fit": fit_of(orrery, job, edges), "fresh fit": fit_of(orrery, fresh, edges)}
    if job["type"] == "roles":
        alike = orrery.job(job["graph"], "roles", **(params | {"seed": seed, "roles": count_of(job)}))
        fits["fresh fit, same count"] = fit_of(orrery, alike, edges)
    else:
        fits["fresh shift"] = map_shift(orrery, job, fresh)
    return seen | fits


def replay(orrery: Client, days: list[list[Edge]], kind: str, args: argparse.Namespace) -> list[str]:
    seen: dict[str, list[float]] = defaultdict(list)
    edges: list[Edge] = []
    earlier = None
    for number in range(args.first, min(args.last, len(days) - 1) + 1, args.step):
        known, edges = len(edges), [edge for day in days[: number + 1] for edge in day]
        if earlier:
            graph = json.loads(orrery.call("POST", f"/v1/graphs/{kind}/edges", as_file(edges[known:])))
        else:
            graph = orrery.upload(kind, as_file(edges), directed=True)
        # A fresh job for comparison would be the "latest".
        job = orrery.job(kind, kind, align_to=earlier and earlier["id"], **args.params)
        today: dict[str, float] = {}
        if earlier:
            changes = job["summary"]["changes"]
            today["moved"] = changes["moved"] / (graph["vertices"] - changes["new"])
            today["events"] = sum(len(changes[event]) for event in ("born", "ended", "split", "merged"))
            if number % args.similar_every == 0:
                today["kept"] = nearest_kept(orrery, earlier, job)
                if "map" in job["links"]:
                    today["shift"] = map_shift(orrery, earlier, job)
            if number % args.fresh_every == 0:
                today |= beside_fresh(orrery, job, edges, number, args.params)
            orrery.call("DELETE", f"/v1/jobs/{earlier['id']}")
        for name, value in today.items():
            seen[name].append(value)
        if args.verbose:
            print(number, count_of(job), json.dumps({name: round(value, 4) for name, value in today.items()}))
        earlier = job

    def mean(name: str, form: str) -> str:
        return format(np.mean(seen[name]), form) if seen[name] else ""

    return [
        f"`{kind}`",
        f"{args.first} to {number}",
        mean("moved", ".2%"),
        f"{np.mean(np.array(seen['events']) > 0):.1%}",
        mean("kept", ".1f"),
        f"{mean('groups', '.1f')} ({mean('fresh groups', '.1f')})",
        f"{mean('fit', '.3f')} ({mean('fresh fit', '.3f')})",
        mean("fresh fit, same count", ".3f"),
        f"{mean('shift', '.4f')} ({mean('fresh shift', '.2f')})" if seen["shift"] else "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("log", type=Path)
    parser.add_argument("--types", nargs="+", default=["roles", "gne"], choices=["roles", "gne"])
    parser.add_argument("--first", type=int, default=0, help="the day of the fresh job that starts the chain")
    parser.add_argument("--last", type=int, default=10**9)
    parser.add_argument("--step", type=int, default=1, help="days between two jobs")
    parser.add_argument("--similar-every", type=int, default=7, help="days between two looks at the nearest vertices")
    parser.add_argument("--fresh-every", type=int, default=50, help="days between two comparisons with a fresh job")
    parser.add_argument("--params", type=json.loads, default={}, help="of each job, as JSON")
    parser.add_argument("--verbose", action="store_true", help="print each day")
    args = parser.parse_args()
    days = read_days(args.log)
    with Daemon() as orrery:
        rows = [replay(orrery, days, kind, args) for kind in args.types]
    header = ["job", "days", "moved a day", "days with a group event", f"of {NEAREST} nearest, kept"]
    print_table([*header, "groups (fresh)", "fit (fresh)", "fresh fit at that count", "map shift (fresh)"], rows)


if __name__ == "__main__":
    main()
