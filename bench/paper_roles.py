"""Reruns Tables II to V of Marchand et al., "A Riemannian Optimization Approach for Role Model Extraction".

    python bench/paper_roles.py [FOLDER]

Each cell is ours, with the published value in brackets. The exit status is 1 if any is out of tolerance, or if the
solvers lead to different roles. With a folder of graphs (see scoring.py), the solvers are compared on those too.
"""

from __future__ import annotations

import io
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

from client import Client, Daemon
from scoring import Array, print_table

SIZES = [300, 400, 500]
RANKS = [1, 2, 3, 4, 5, 10, 15]
SOLVERS = ["lrbfgs", "rsd", "browet", "subspace"]
PAPER_PARAMS = {"beta": math.sqrt(0.9), "normalize": False, "tolerance": 1e-6, "clustering": "modularity"}

# Our graph is another draw than the authors'.
OBJECTIVE_SHARE = 0.015
ERROR_MARGIN = 0.01
ITERATION_MARGIN = 2
SOLVER_SHARE = 1e-8  # between the solvers' objectives on one graph

BROWET_EPSILON = 1e-6
FIXED_POINT_TOLERANCE = 1e-5


@dataclass
class Table:
    """One graph's published values, by rank."""

    number: str
    role_graph: str
    p_in: float
    p_out: float
    objective: list[float]  # in units of 1e11; the paper prints -f
    error: list[float]
    lrbfgs: list[int]
    rsd: list[int]
    browet: list[int]


# fmt: off
TABLES = [
    Table("II", "community", 0.9, 0.1,
          [1.94, 2.31, 2.41, 2.41, 2.41, 2.41, 2.41], [1.10, 0.648, 0.214, 0.213, 0.213, 0.210, 0.206],
          [6, 6, 7, 7, 7, 7, 7], [18] * 7, [34] * 7),
    Table("III", "community", 0.7, 0.3,
          [2.86, 2.88, 2.89, 2.89, 2.89, 2.89, 2.89], [0.711, 0.613, 0.545, 0.543, 0.541, 0.531, 0.521],
          [6, 7, 7, 7, 7, 7, 7], [18] * 7, [34, 34, 34, 34, 34, 35, 35]),
    Table("IV", "cycle", 0.9, 0.1,
          [1.34, 1.60, 1.88, 1.88, 1.88, 1.88, 1.88], [1.08, 0.641, 0.217, 0.216, 0.216, 0.212, 0.209],
          [6, 10, 9, 9, 9, 9, 9], [19, 19, 18, 18, 18, 18, 18], [34] * 7),
    Table("V", "cycle", 0.7, 0.3,
          [2.63, 2.64, 2.65, 2.65, 2.65, 2.66, 2.66], [0.728, 0.635, 0.560, 0.558, 0.556, 0.545, 0.536],
          [6, 9, 8, 8, 8, 8, 8], [18] * 7, [34] * 7),
]
# fmt: on


def read_adjacency(orrery: Client, graph: str) -> Array:
    text = orrery.call("GET", f"/v1/graphs/{graph}/edges.csv", fields="source,target")
    ends = np.loadtxt(io.BytesIO(text), int, delimiter=",", skiprows=1)
    adjacency = np.zeros((sum(SIZES), sum(SIZES)), np.float32)
    adjacency[ends[:, 0], ends[:, 1]] = 1
    return adjacency


def fixed_point(a: Array, beta: float) -> Array:
    """The whole similarity of Eq. 4, by the iteration of Eq. 3."""
    term: Array = a @ a.T + a.T @ a
    total = term
    while np.linalg.norm(term) > FIXED_POINT_TOLERANCE * np.linalg.norm(total):
        term = beta**2 * (a @ term @ a.T + a.T @ term @ a)
        total = total + term
    return np.asarray(total, float)


def unit_diagonal(similarity: Array) -> Array:
    lengths = np.sqrt(similarity.diagonal())
    return np.asarray(similarity / np.outer(lengths, lengths))


def relative_error(factors: Array, exact: Array) -> float:
    """Eq. 25. The published values come out only if both matrices are first scaled to a unit diagonal."""
    cosines = unit_diagonal(exact)
    return float(np.linalg.norm(unit_diagonal(factors @ factors.T) - cosines) / np.linalg.norm(cosines))


def browet_by_its_own_rule(orrery: Client, graph: str, rank: int) -> int:
    """Iterations until a step changes X Xᵀ by at most 1e-6 (Eq. 6).

    A step adds the projected gradient to X Xᵀ, so near the end its size is half the gradient's norm before it.
    """
    job = orrery.job(graph, "roles", **PAPER_PARAMS | {"tolerance": 1e-12}, solver="browet", rank=rank)
    changes = [point["gradient_norm"] / 2 for point in job["summary"]["history"]]
    return 1 + next(step for step, change in enumerate(changes) if change <= BROWET_EPSILON)


def least_agreement(orrery: Client, jobs: list[Any]) -> float:
    """The lowest adjusted Rand index between the first job's roles and another's."""
    first, *others = ([item["role"] for item in orrery.items(job, "roles")] for job in jobs)
    return min(float(adjusted_rand_score(first, other)) for other in others)


class Checks:
    """Writes cells, and marks and counts those that fail."""

    def __init__(self) -> None:
        self.failed = 0

    def cell(self, text: str, passes: bool) -> str:
        self.failed += not passes
        return text if passes else f"{text} FAILS"

    def near(self, ours: float, published: float, margin: float, form: str = "d") -> str:
        return self.cell(f"{ours:{form}} ({published:g})", abs(ours - published) <= margin)


def rerun(orrery: Client, table: Table, checks: Checks) -> None:
    graph = f"table-{table.number}"
    orrery.generate(graph, "roles", role_graph=table.role_graph, sizes=SIZES, p_in=table.p_in, p_out=table.p_out)
    planted = [item["attributes"]["role"] for item in orrery.get(f"/v1/graphs/{graph}/vertices")["items"]]
    exact, rows = None, []
    for column, rank in enumerate(RANKS):
        jobs = [orrery.job(graph, "roles", **PAPER_PARAMS, solver=solver, rank=rank) for solver in SOLVERS]
        summaries = [job["summary"] for job in jobs]
        lrbfgs, rsd, browet, subspace = (summary["iterations"] for summary in summaries)
        objective, published = summaries[0]["objective"], table.objective[column]
        if exact is None:
            exact = fixed_point(read_adjacency(orrery, graph), summaries[0]["beta"])
        error = relative_error(orrery.matrix(jobs[0], "factors"), exact)
        same = least_agreement(orrery, jobs) == 1 and all(
            summary["converged"] and math.isclose(summary["objective"], objective, rel_tol=SOLVER_SHARE)
            for summary in summaries
        )
        recovered = adjusted_rand_score(planted, [item["role"] for item in orrery.items(jobs[0], "roles")])
        rows.append(
            [
                str(rank),
                checks.near(objective / 1e11, published, OBJECTIVE_SHARE * published, ".3f"),
                checks.near(error, table.error[column], ERROR_MARGIN, ".3f"),
                checks.near(lrbfgs, table.lrbfgs[column], ITERATION_MARGIN),
                checks.near(rsd, table.rsd[column], ITERATION_MARGIN),
                checks.near(browet_by_its_own_rule(orrery, graph, rank), table.browet[column], ITERATION_MARGIN),
                str(browet),
                str(subspace),
                checks.cell("yes" if same else "no", same),
                f"{recovered:.2f}",
            ]
        )
    print(f"Table {table.number}: {table.role_graph}, p_in {table.p_in}, p_out {table.p_out}\n")
    header = ["r", "f / 10¹¹", "error", "lrbfgs", "rsd", "browet, Eq. 6", "browet", "subspace", "same roles", "ARI"]
    print_table(header, rows)
    orrery.delete_graph(graph)


def compare_on_folder(orrery: Client, folder: Path) -> None:
    """With every other parameter at its default."""
    rows = []
    for edges in sorted(folder.glob("*/edges.tsv*")):
        graph = edges.parent.name
        orrery.upload(graph, edges, directed="directed: yes" in (edges.parent / "SOURCE.txt").read_text())
        jobs = [orrery.job(graph, "roles", solver=solver) for solver in SOLVERS]
        objectives = [job["summary"]["objective"] for job in jobs]
        products = [str(job["summary"]["products"]) for job in jobs]
        spread, agreement = 1 - min(objectives) / max(objectives), least_agreement(orrery, jobs)
        reseeded = least_agreement(orrery, [jobs[0], orrery.job(graph, "roles", seed=1)])
        rank = str(jobs[0]["summary"]["rank"])
        rows.append([graph, rank, *products, f"{spread:.0e}", f"{agreement:.2f}", f"{reseeded:.2f}"])
        orrery.delete_graph(graph)
    print("Sparse products of each solver, and how far their results differ\n")
    print_table(["graph", "rank", *SOLVERS, "spread of f", "least ARI to lrbfgs", "ARI to another seed"], rows)


def main() -> int:
    checks = Checks()
    with Daemon() as orrery:
        for table in TABLES:
            rerun(orrery, table, checks)
        if len(sys.argv) > 1:
            compare_on_folder(orrery, Path(sys.argv[1]))
    print(f"{checks.failed} cells fail" if checks.failed else "Every cell is within tolerance.")
    return int(checks.failed > 0)


if __name__ == "__main__":
    sys.exit(main())
