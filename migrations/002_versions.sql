-- A graph has versions. Its bundles may also hold more than format 1 reads: sides, a ledger, sparse attributes.

-- A version is named by its bundle, and goes when that is swept away. The graph uses the bundle of its newest version,
-- and each job that has not failed or been cancelled uses that of its own.
CREATE TABLE versions (
    bundle INTEGER PRIMARY KEY REFERENCES bundles ON DELETE CASCADE,
    graph INTEGER NOT NULL REFERENCES graphs ON DELETE CASCADE,
    version INTEGER NOT NULL,
    digest TEXT NOT NULL, -- of the graph, and then of its ledger
    vertices INTEGER NOT NULL,
    edges INTEGER NOT NULL,
    directed BOOLEAN,
    weighted BOOLEAN NOT NULL,
    components INTEGER NOT NULL,
    isolated INTEGER NOT NULL,
    self_loops INTEGER NOT NULL,
    reading JSON NOT NULL,
    precedent JSON, -- see core/io/precedent.h
    updated_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    UNIQUE (graph, version)
);
-- Format 1 kept no options and no ledger. Its reading tells what it can of both.
INSERT INTO versions
SELECT bundle, id, 1, digest, vertices, edges, directed, weighted, components, isolated, self_loops, reading,
    json_patch(
        json_object('both_ways', json(iif(
            directed = 0 AND edges > self_loops AND json_extract(reading, '$.merged_rows') = edges - self_loops
                OR json_extract(reading, '$.direction') = 'every edge is listed both ways with equal weight',
            'true', 'false'))),
        json_object('directed', iif(
            json_extract(reading, '$.direction') = 'the option directed=', iif(directed, 'true', 'false'), NULL))),
    created_at
FROM graphs;

-- Versions with the same ids share their attributes' bundles.
DROP TRIGGER attribute_added;
DROP TRIGGER attribute_replaced;
DROP TRIGGER attribute_removed;
ALTER TABLE attributes RENAME TO attributes_of_graphs;
CREATE TABLE attributes (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
    name TEXT NOT NULL,
    bundle INTEGER NOT NULL REFERENCES bundles,
    UNIQUE (version, name)
);
CREATE INDEX attributes_by_bundle ON attributes (bundle);
INSERT INTO attributes SELECT a.id, g.bundle, a.name, a.bundle FROM attributes_of_graphs a JOIN graphs g ON g.id = a.graph;
DROP TABLE attributes_of_graphs;

ALTER TABLE graphs DROP COLUMN digest;
ALTER TABLE graphs DROP COLUMN vertices;
ALTER TABLE graphs DROP COLUMN edges;
ALTER TABLE graphs DROP COLUMN directed;
ALTER TABLE graphs DROP COLUMN weighted;
ALTER TABLE graphs DROP COLUMN components;
ALTER TABLE graphs DROP COLUMN isolated;
ALTER TABLE graphs DROP COLUMN self_loops;
ALTER TABLE graphs DROP COLUMN reading;
ALTER TABLE graphs DROP COLUMN revision;

-- What a change of edges that had an Idempotency-Key was answered.
CREATE TABLE receipts (
    graph INTEGER NOT NULL REFERENCES graphs ON DELETE CASCADE,
    idempotency_key TEXT NOT NULL,
    request TEXT NOT NULL, -- a digest of its query and its file
    reply JSON NOT NULL,
    PRIMARY KEY (graph, idempotency_key)
);

ALTER TABLE jobs ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE jobs ADD COLUMN keep INTEGER NOT NULL DEFAULT 0; -- how many finished jobs its success leaves; 0 is all
ALTER TABLE jobs ADD COLUMN asked JSON; -- with an idempotency key, its params before "latest" was resolved

-- A job that succeeds now keeps its "graph" beside its "result".
INSERT INTO job_bundles
SELECT j.id, 'graph', g.bundle FROM jobs j JOIN graphs g ON g.id = j.graph WHERE j.status = 'succeeded';
DROP TRIGGER job_ended;
CREATE TRIGGER job_ended AFTER UPDATE OF status ON jobs WHEN new.status NOT IN ('queued', 'running') BEGIN
    UPDATE jobs SET finished_at = strftime('%Y-%m-%dT%H:%M:%fZ') WHERE id = new.id;
    DELETE FROM job_bundles WHERE job = new.id AND NOT (new.status = 'succeeded' AND name IN ('result', 'graph'));
END;

CREATE TRIGGER graph_changed AFTER UPDATE OF bundle ON graphs BEGIN
    UPDATE bundles SET uses = uses + 1 WHERE id = new.bundle;
    UPDATE bundles SET uses = uses - 1 WHERE id = old.bundle;
END;
CREATE TRIGGER attribute_added AFTER INSERT ON attributes BEGIN
    UPDATE bundles SET uses = uses + 1 WHERE id = new.bundle;
END;
CREATE TRIGGER attribute_replaced AFTER UPDATE OF bundle ON attributes BEGIN
    UPDATE bundles SET uses = uses + 1 WHERE id = new.bundle;
    UPDATE bundles SET uses = uses - 1 WHERE id = old.bundle;
END;
CREATE TRIGGER attribute_removed AFTER DELETE ON attributes BEGIN
    UPDATE bundles SET uses = uses - 1 WHERE id = old.bundle;
END;
