"""A suite of graphs with planted roles, drawn without Orrery's own generator."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from scoring import Array, Sparse


@dataclass(frozen=True)
class Recipe:
    pattern: str
    roles: int
    vertices: int
    degree: float  # edges per vertex
    noise: float  # the share of edges that ignore the roles
    options: str = ""


SUITE = {
    "community-3": Recipe("community", 3, 2000, 10, 0.3),
    "community-10-undirected": Recipe("community", 10, 5000, 10, 0.3, "undirected heavy"),
    "community-30": Recipe("community", 30, 3000, 10, 0.3),
    "cycle-3-faint": Recipe("cycle", 3, 5000, 5, 0.6),
    "cycle-5": Recipe("cycle", 5, 2000, 10, 0.3),
    "cycle-4-sparse": Recipe("cycle", 4, 20000, 5, 0.4),
    "cycle-6-heavy": Recipe("cycle", 6, 5000, 8, 0.3, "heavy"),
    "cycle-3-weighted": Recipe("cycle", 3, 2000, 10, 0.4, "weighted"),
    "bipartite-undirected": Recipe("cycle", 2, 2000, 5, 0.1, "undirected"),
    "layers-2-pure": Recipe("layers", 2, 2000, 5, 0),
    "layers-4-pure": Recipe("layers", 4, 2000, 8, 0, "heavy"),
    "layers-5": Recipe("layers", 5, 5000, 8, 0.2),
    "mixed-8": Recipe("mixed", 8, 4000, 15, 0.3),
    "mixed-8-sparse": Recipe("mixed", 8, 10000, 5, 0.15),
    "mixed-8-unequal": Recipe("mixed", 8, 4000, 15, 0.3, "unequal"),
    "mixed-8-heavy": Recipe("mixed", 8, 4000, 12, 0.3, "heavy unequal"),
    "mixed-20": Recipe("mixed", 20, 10000, 20, 0.3),
    "mixed-20-heavy": Recipe("mixed", 20, 10000, 15, 0.2, "heavy unequal"),
    "dense-community": Recipe("community", 3, 600, 0, 0, "dense"),
    "dense-cycle": Recipe("cycle", 3, 600, 0, 0, "dense"),
    "null-er": Recipe("community", 1, 5000, 8, 1),
    "null-er-undirected": Recipe("community", 1, 2000, 3, 1, "undirected"),
    "null-er-dense": Recipe("community", 1, 600, 0, 0, "dense"),
    "null-er-tiny": Recipe("community", 1, 60, 4, 1),
    "null-config": Recipe("community", 1, 5000, 10, 1, "heavy independent"),
    "null-config-undirected": Recipe("community", 1, 3000, 8, 1, "heavy undirected"),
    "null-weighted": Recipe("community", 1, 2000, 10, 1, "weighted"),
}


def role_graph(pattern: str, roles: int, rng: np.random.Generator) -> Array:
    if pattern != "mixed":
        identity = np.eye(roles)
        return {"community": identity, "cycle": np.roll(identity, 1, 1), "layers": np.eye(roles, roles, 1)}[pattern]
    while True:  # until every role has links both ways and a pattern of its own
        links = (rng.random((roles, roles)) < 2.5 / roles).astype(float)
        if links.sum(0).all() and links.sum(1).all() and np.linalg.matrix_rank(np.hstack([links, links.T])) == roles:
            return links


def planted(name: str, seed: int) -> tuple[Sparse, Array]:
    """The adjacency matrix, symmetric if the recipe is undirected, and each vertex's role."""
    recipe = SUITE[name]
    size, options = recipe.vertices, recipe.options.split()
    rng = np.random.default_rng([seed, *name.encode()])
    links = role_graph(recipe.pattern, recipe.roles, rng)
    share = np.geomspace(1, 8 if "unequal" in options else 1, recipe.roles)
    role = rng.choice(recipe.roles, size, p=share / share.sum())
    if "dense" in options:  # the paper's model
        return sp.csr_matrix(rng.random((size, size)) < np.where(links, 0.6, 0.4)[role][:, role], dtype=float), role

    def activity() -> Array:
        return np.minimum(1 + rng.pareto(1.5, size), 100) if "heavy" in options else np.ones(size)

    def members(weight: Array, of: int, count: int) -> Array:
        return rng.choice(np.flatnonzero(role == of), count, p=weight[role == of] / weight[role == of].sum())

    sends = activity()
    takes = activity() if "independent" in options else sends
    pairs = np.outer(share, share)
    rate = (1 - recipe.noise) * links * pairs / (links * pairs).sum() + recipe.noise * pairs / pairs.sum()
    counts = rng.poisson(size * recipe.degree * rate)
    ends = [(members(sends, r, count), members(takes, s, count)) for (r, s), count in np.ndenumerate(counts)]
    source, target = np.concatenate(ends, axis=1)
    apart = source != target
    graph = sp.csr_matrix((np.ones(apart.sum()), (source[apart], target[apart])), (size, size))
    graph = ((graph + graph.T if "undirected" in options else graph) > 0).astype(float)
    if "weighted" in options:  # weights that say nothing of the roles
        graph.data = rng.lognormal(0, 2, graph.nnz)
    return graph, role
