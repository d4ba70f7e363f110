"""The named schemas of the API."""

from parts import Json, array, boolean, integer, mapping, nullable, number, record, ref, text, typed

MOST_VERTICES = 2**31 - 1
SEED = integer("Equal seeds give equal bytes.", default=0, minimum=0, maximum=2**53)
WEIGHTS = boolean("`false` counts every edge as 1.", default=True)
HEAVY_TAILS = boolean("Degrees follow a power law.", default=False)
SHUFFLE = boolean("Ids say nothing of the planted truth.", default=True)
OUTPUTS = ["embedding", "features", "map"]
STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"]
PHASES = ["load", "hierarchy", "embedding", "features", "map", "similarity", "clustering", "store"]
JOB_TYPE = text(enum=["gne", "roles"])
TIME = text(format="date-time")
VECTOR = array(number())
PATH = array(integer(), "Community ids from level 1 down to the vertex's own parent.")

GNE_PARAMS = {
    "dimensions": integer("Of `embedding` and `features`.", default=64, minimum=2, maximum=1024),
    "hierarchy": nullable(array(text(), "Attribute names, coarse to fine. By default Leiden finds the tree.")),
    "refine": boolean("Go on splitting with Leiden below a given hierarchy.", default=False),
    "leaf_size": integer("Stop splitting at this size.", default=32, minimum=1, maximum=MOST_VERTICES),
    "resolution": number("Modularity's resolution.", default=1.0, exclusiveMinimum=0, maximum=1e6),
    "solver": text("`adam` is the paper's procedure.", default="direct", enum=["direct", "adam"]),
    "eta": number(
        "A child's radius over the distance to its nearest sibling.",
        default=1 / 7,
        exclusiveMinimum=0,
        exclusiveMaximum=1 / 6,
    ),
    "mu": number("The weight of the penalty that spreads siblings.", default=1.0, minimum=0, maximum=1e6),
    "gamma": number("How fast that penalty falls.", default=0.05, minimum=0, maximum=1e6),
    "weights": WEIGHTS,
    "align_to": nullable(integer("An earlier job, onto whose features the new ones are rotated.")),
    "outputs": array(text(enum=OUTPUTS), "A subset saves time and space.", default=OUTPUTS),
    "seed": SEED,
}

ROLES_PARAMS = {
    "directed": nullable(boolean("The graph's by default; needed if its file did not say.")),
    "roles": nullable(integer("How many; automatic by default.", minimum=1, maximum=256)),
    "rank": nullable(integer("Columns of the factor; automatic by default.", minimum=1, maximum=256)),
    "solver": text(default="lrbfgs", enum=["lrbfgs", "rsd", "browet", "subspace"]),
    "weights": WEIGHTS,
    "beta": number("A fraction of the largest beta that converges.", default=0.5, minimum=0, exclusiveMaximum=1),
    "normalize": boolean("`false` uses the weights exactly as given.", default=True),
    "tolerance": number("Final over first gradient norm.", default=0.001, exclusiveMinimum=0, maximum=1),
    "max_iterations": integer(default=2000, minimum=1, maximum=10000),
    "clustering": text("`kmeans` needs `roles`.", default="blockmodel", enum=["blockmodel", "modularity", "kmeans"]),
    "seed": SEED,
}

HIERARCHICAL_MODEL = {
    "vertices": integer(default=2000, minimum=1, maximum=MOST_VERTICES),
    "branching": array(
        integer(minimum=1, maximum=MOST_VERTICES), "Children of each community, from the root down.", default=[5, 4]
    ),
    "degree": number("The mean degree.", default=20.0, minimum=0, maximum=MOST_VERTICES),
    "mixing": number("The share of a community's edges that leave it.", default=0.2, minimum=0, maximum=1),
    "heavy_tails": HEAVY_TAILS,
    "shuffle": SHUFFLE,
    "seed": SEED,
}

ROLES_MODEL = {
    "role_graph": {
        "description": "A name, or a square matrix of the links' strengths.",
        "default": "cycle",
        "anyOf": [text(enum=["cycle", "community", "layers", "mixed"]), array(array(number(minimum=0)))],
    },
    "roles": nullable(integer("3, unless `sizes` or a matrix says otherwise.", minimum=1, maximum=256)),
    "sizes": nullable(array(integer(minimum=1, maximum=MOST_VERTICES), "One for each role; equal by default.")),
    "vertices": nullable(integer("1200, unless `sizes` says otherwise.", minimum=1, maximum=MOST_VERTICES)),
    "p_in": nullable(number("The chance of an edge where the roles are linked.", minimum=0, maximum=1)),
    "p_out": nullable(number("The chance elsewhere. The two replace the next three.", minimum=0, maximum=1)),
    "degree": number("Edges per vertex.", default=10.0, minimum=0, maximum=MOST_VERTICES),
    "noise": number("The share of edges that ignore the roles.", default=0.1, minimum=0, maximum=1),
    "heavy_tails": HEAVY_TAILS,
    "directed": boolean(default=True),
    "shuffle": SHUFFLE,
    "seed": SEED,
}

GRAPH = {
    "name": text(),
    "vertices": integer(),
    "edges": integer("Distinct edges, loops included."),
    "directed": nullable(boolean("`null` if the file did not say.")),
    "weighted": boolean(),
    "components": integer("Ignoring direction."),
    "isolated": integer(),
    "self_loops": integer(),
    "attributes": array(text(), "Their names."),
    "created_at": TIME,
    "reading": typed("object", "How the file was understood; see docs/input.md."),
}

ERROR = {"code": text("Stable; docs/api.md lists them."), "detail": text("The cause and the fix.")}
LINE = {"line": integer("Of a fault in a file, from 1.")}

JOB = {
    "id": integer("Never reused."),
    "graph": text(),
    "type": JOB_TYPE,
    "params": {"anyOf": [ref("GneParams"), ref("RolesParams")]},
    "status": text(enum=STATUSES),
    "progress": record(
        {"phase": nullable(text(enum=[*PHASES, None])), "fraction": number("Of the whole job.")},
        {"waiting": text("With `--queue`, what keeps a queued job from every worker.")},
    ),
    "created_at": TIME,
    "started_at": nullable(TIME),
    "finished_at": nullable(TIME),
    "timings": nullable(record({}, {phase: number("Seconds.") for phase in PHASES})),
    "summary": nullable({"anyOf": [ref("GneSummary"), ref("RolesSummary")]}),
    "error": nullable(record(ERROR, LINE)),
    "links": mapping(text(), "The addresses of the job, its events and its results."),
}

ROLE_LINK = {
    "from": integer(),
    "to": integer(),
    "weight": nullable(number("The sum of the weights as uploaded.")),
    "density": number("The share of the possible edges that exist."),
    "lift": number("That over the whole graph's density."),
    "present": boolean("Whether the lift is at least 1."),
}

ROLE_OF_VERTEX = {"role": integer("From 0, largest first."), "confidence": nullable(number("`null` at other counts."))}

SCHEMAS: Json = {
    "Problem": record({"type": text(), "title": text(), "status": integer(), **ERROR}, LINE),
    "Attributes": mapping(nullable(text()), "Values are text; `null` is a missing one."),
    "Graph": record(GRAPH),
    "Job": record(JOB),
    "JobRequest": record(
        {"graph": text(), "type": JOB_TYPE}, {"params": {"anyOf": [ref("GneParams"), ref("RolesParams")]}}
    ),
    "GneParams": record({}, GNE_PARAMS),
    "RolesParams": record({}, ROLES_PARAMS),
    "HierarchicalModel": record({"model": text(enum=["hierarchical"])}, HIERARCHICAL_MODEL),
    "RolesModel": record({"model": text(enum=["roles"])}, ROLES_MODEL),
    "GneSummary": record(
        {
            "depth": integer(),
            "communities": integer("The root included."),
            "levels": array(record({"level": integer(), "communities": integer(), "modularity": number()})),
            "stress": nullable(number("How far the spheres distort proximity, on average.")),
            "smallest_radius": nullable(number()),
            "alignment": nullable(record({"vertices": integer(), "mean_cosine": number()})),
        }
    ),
    "RolesSummary": record(
        {
            "roles": integer("Isolated vertices are not counted as one."),
            "max_count": integer("The largest `count` that the results can be read at."),
            "isolated": integer(),
            "rank": integer(),
            "beta": number("Absolute."),
            "objective": number(),
            "iterations": integer(),
            "products": integer("Sparse products in the solve."),
            "converged": boolean(),
            "noise_level": number("The largest eigenvalue of the same graph with its structure erased."),
            "spectrum": array(number(), "The leading eigenvalues."),
            "history": array(record({"objective": number(), "gradient_norm": number()})),
        }
    ),
}
