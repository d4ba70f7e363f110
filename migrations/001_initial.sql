-- A bundle is a set of named arrays: a graph, one attribute or a job's result. It is written piece by piece, and only
-- then referred to. One that nothing uses is swept away.
CREATE TABLE bundles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token TEXT NOT NULL DEFAULT (lower(hex(randomblob(8)))), -- tells it from a bundle with this id in another database
    uses INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX unused_bundles ON bundles (id) WHERE uses = 0;

CREATE TABLE arrays (
    bundle INTEGER NOT NULL REFERENCES bundles ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    row_count INTEGER NOT NULL,
    row_bytes INTEGER NOT NULL,
    PRIMARY KEY (bundle, position)
) WITHOUT ROWID;

-- As many whole rows as fit in 1 MiB, little-endian.
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY,
    bundle INTEGER NOT NULL REFERENCES bundles,
    array INTEGER NOT NULL,
    position INTEGER NOT NULL,
    checksum INTEGER NOT NULL, -- XXH3, 64 bits
    data BLOB NOT NULL,
    UNIQUE (bundle, array, position)
);

CREATE TABLE graphs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    bundle INTEGER NOT NULL UNIQUE REFERENCES bundles,
    digest TEXT NOT NULL,
    vertices INTEGER NOT NULL,
    edges INTEGER NOT NULL,
    directed BOOLEAN,
    weighted BOOLEAN NOT NULL,
    components INTEGER NOT NULL,
    isolated INTEGER NOT NULL,
    self_loops INTEGER NOT NULL,
    reading JSON NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0, -- of the attributes
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);

CREATE TABLE attributes (
    id INTEGER PRIMARY KEY,
    graph INTEGER NOT NULL REFERENCES graphs ON DELETE CASCADE,
    name TEXT NOT NULL,
    bundle INTEGER NOT NULL UNIQUE REFERENCES bundles,
    UNIQUE (graph, name)
);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    graph INTEGER NOT NULL REFERENCES graphs ON DELETE CASCADE,
    type TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    attempt INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0,
    idempotency_key TEXT UNIQUE,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    started_at TEXT,
    finished_at TEXT,
    params JSON NOT NULL,
    timings JSON,
    error JSON,
    summary JSON
);
CREATE INDEX jobs_of_graph ON jobs (graph, type, status);
CREATE INDEX jobs_by_status ON jobs (status);

-- A job's inputs until it ends, as they were when it was submitted; afterwards its "result".
CREATE TABLE job_bundles (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name TEXT NOT NULL,
    bundle INTEGER NOT NULL REFERENCES bundles,
    PRIMARY KEY (job, name)
) WITHOUT ROWID;
CREATE INDEX job_bundles_by_bundle ON job_bundles (bundle);

-- Things that are done only once, such as adding the demo.
CREATE TABLE marks (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER graph_added AFTER INSERT ON graphs BEGIN
    UPDATE bundles SET uses = uses + 1 WHERE id = new.bundle;
END;
CREATE TRIGGER graph_removed AFTER DELETE ON graphs BEGIN
    UPDATE bundles SET uses = uses - 1 WHERE id = old.bundle;
END;
CREATE TRIGGER attribute_added AFTER INSERT ON attributes BEGIN
    UPDATE bundles SET uses = uses + 1 WHERE id = new.bundle;
    UPDATE graphs SET revision = revision + 1 WHERE id = new.graph;
END;
CREATE TRIGGER attribute_replaced AFTER UPDATE OF bundle ON attributes BEGIN
    UPDATE bundles SET uses = uses + 1 WHERE id = new.bundle;
    UPDATE bundles SET uses = uses - 1 WHERE id = old.bundle;
    UPDATE graphs SET revision = revision + 1 WHERE id = new.graph;
END;
CREATE TRIGGER attribute_removed AFTER DELETE ON attributes BEGIN
    UPDATE bundles SET uses = uses - 1 WHERE id = old.bundle;
END;
CREATE TRIGGER job_bundle_added AFTER INSERT ON job_bundles BEGIN
    UPDATE bundles SET uses = uses + 1 WHERE id = new.bundle;
END;
CREATE TRIGGER job_bundle_removed AFTER DELETE ON job_bundles BEGIN
    UPDATE bundles SET uses = uses - 1 WHERE id = old.bundle;
END;
CREATE TRIGGER job_ended AFTER UPDATE OF status ON jobs WHEN new.status NOT IN ('queued', 'running') BEGIN
    UPDATE jobs SET finished_at = strftime('%Y-%m-%dT%H:%M:%fZ') WHERE id = new.id;
    DELETE FROM job_bundles WHERE job = new.id AND name != 'result';
END;
