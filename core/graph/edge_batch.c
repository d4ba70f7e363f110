#include "core/graph/edge_batch.h"

#include "core/base/excerpt.h"
#include "core/base/memory.h"
#include "core/base/util.h"

#include <float.h>
#include <math.h>

enum { FIRST_CAPACITY = 256, QUERIES_AT_ONCE = 256, ENDS = 2 };

void arc_block_free(ArcBlock *block) {
    memory_free(block->arcs);
    memory_free(block->weights);
    *block = (ArcBlock){.kind = block->kind};
}

bool arc_block_weigh(Run *run, ArcBlock *block) {
    if (block->weights) {
        return true;
    }
    block->weights = memory_alloc(run, block->capacity, sizeof *block->weights);
    for (size_t i = 0; block->weights && i < block->count; i++) {
        block->weights[i] = 1;
    }
    return block->weights != NULL;
}

static bool grow(Run *run, ArcBlock *block) {
    size_t capacity = MAX(FIRST_CAPACITY, 2 * block->capacity);
    Arc *arcs = memory_resize(run, block->arcs, capacity, sizeof *arcs);
    if (!arcs) {
        return false;
    }
    block->arcs = arcs;
    if (block->weights) {
        double *weights = memory_resize(run, block->weights, capacity, sizeof *weights);
        if (!weights) {
            return false;
        }
        block->weights = weights;
    }
    block->capacity = capacity;
    return true;
}

void batch_init(EdgeBatch *batch, Run *run, Negative negative, const IdTable *texts) {
    *batch = (EdgeBatch){.run = run, .negative = negative, .texts = texts, .queries.run = run};
    batch->blocks[EDGE_UNDIRECTED].kind = EDGE_UNDIRECTED;
}

void batch_clear(EdgeBatch *batch) {
    batch->blocks[EDGE_AS_LISTED].count = batch->blocks[EDGE_UNDIRECTED].count = 0;
    batch->queries.size = batch->misses = 0;
    batch->tally = (EdgeTally){0};
}

void batch_free(EdgeBatch *batch) {
    arc_block_free(&batch->blocks[EDGE_AS_LISTED]);
    arc_block_free(&batch->blocks[EDGE_UNDIRECTED]);
    buffer_free(&batch->queries);
}

bool id_check(Run *run, Text id, uint64_t line) {
    if (id.size == 0) {
        return run_fail_at(run, ERROR_MALFORMED, line, "a vertex id is empty; every vertex and edge end needs one");
    }
    if (id.size > ID_MAX_BYTES) {
        return run_fail_at(run, ERROR_LIMIT, line, "the id '%s' is longer than the limit of %d bytes", excerpt(id).text,
                           ID_MAX_BYTES);
    }
    return true;
}

static bool settle_weight(EdgeBatch *batch, double *weight, uint64_t line) {
    if (!isfinite(*weight)) {
        return run_fail_at(batch->run, ERROR_MALFORMED, line,
                           "a weight is %s; correct it, or ignore all weights with weight=none",
                           isnan(*weight) ? "NaN" : "infinite");
    }
    if (*weight < 0) {
        if (batch->negative == NEGATIVE_REFUSE) {
            return run_fail_at(batch->run, ERROR_AMBIGUOUS, line,
                               "the weight %g is negative; leave such edges out with negative=drop, use their size "
                               "with negative=abs, or ignore all weights with weight=none",
                               *weight);
        }
        batch->tally.negative++;
        *weight = batch->negative == NEGATIVE_ABS ? -*weight : 0;
    }
    batch->tally.dropped += *weight == 0;
    return true;
}

static inline bool put(EdgeBatch *batch, Arc ends, double weight, EdgeKind kind) {
    ArcBlock *block = &batch->blocks[kind];
    if (block->count == block->capacity && !grow(batch->run, block)) {
        return false;
    }
    if (weight != 1 && !block->weights && !arc_block_weigh(batch->run, block)) {
        return false;
    }
    if (block->weights) {
        block->weights[block->count] = weight;
    }
    block->arcs[block->count++] = ends;
    return true;
}

static inline bool add(EdgeBatch *batch, Arc ends, double weight, EdgeKind kind, uint64_t line) {
    batch->tally.rows++;
    return ((weight > 0 && weight <= DBL_MAX) || settle_weight(batch, &weight, line)) && put(batch, ends, weight, kind);
}

bool batch_put(EdgeBatch *batch, Arc ends, double weight, EdgeKind kind) {
    return put(batch, ends, weight, kind);
}

bool batch_add(EdgeBatch *batch, Arc ends, double weight, EdgeKind kind, uint64_t line) {
    return add(batch, ends, weight, kind, line);
}

bool batch_add_plain(EdgeBatch *batch, const Arc *arcs, const double *weights, size_t count, EdgeKind kind) {
    ArcBlock *block = &batch->blocks[kind];
    while (block->count + count > block->capacity) {
        if (!grow(batch->run, block)) {
            return false;
        }
    }
    memcpy(block->arcs + block->count, arcs, count * sizeof *arcs);
    if (weights) {
        if (!arc_block_weigh(batch->run, block)) {
            return false;
        }
        memcpy(block->weights + block->count, weights, count * sizeof *weights);
    }
    for (size_t i = 0; block->weights && !weights && i < count; i++) {
        block->weights[block->count + i] = 1;
    }
    block->count += count;
    batch->tally.rows += count;
    return true;
}

// A query's place tells its arc, kind and end.
static inline bool ask(EdgeBatch *batch, Text id, EdgeKind kind, unsigned end, uint64_t line) {
    IdQuery *query = (IdQuery *)buffer_reserve(&batch->queries, sizeof *query);
    if (!query || !id_check(batch->run, id, line)) {
        return false;
    }
    query->text = id;
    id_table_prepare(batch->texts, query);
    query->place = (batch->blocks[kind].count * EDGE_KINDS + kind) * ENDS + end;
    batch->queries.size += sizeof *query;
    return true;
}

static inline void answer(EdgeBatch *batch, const IdQuery *query) {
    Arc *arc = &batch->blocks[query->place / ENDS % EDGE_KINDS].arcs[query->place / ENDS / EDGE_KINDS];
    *(query->place % ENDS ? &arc->target : &arc->source) = KEY_TEXT | query->number;
}

bool batch_add_ids(EdgeBatch *batch, Text source, Text target, double weight, EdgeKind kind, uint64_t line) {
    Arc ends = {source.size ? key_of_padded_number(source) : KEY_TEXT,
                target.size ? key_of_padded_number(target) : KEY_TEXT};
    if ((ends.source == KEY_TEXT && !ask(batch, source, kind, 0, line)) ||
        (ends.target == KEY_TEXT && !ask(batch, target, kind, 1, line)) || !add(batch, ends, weight, kind, line)) {
        return false;
    }
    if (batch->queries.size >= (batch->misses + QUERIES_AT_ONCE) * sizeof(IdQuery)) {
        batch_look_up(batch);
    }
    return true;
}

void batch_look_up(EdgeBatch *batch) {
    IdQuery *queries = (IdQuery *)batch->queries.data;
    size_t first = batch->misses, count = batch->queries.size / sizeof *queries;
    if (first == count) {
        return;
    }
    id_table_find_all(batch->texts, queries + first, count - first);
    for (size_t i = first; i < count; i++) {
        if (queries[i].number == ID_ABSENT) {
            queries[batch->misses++] = queries[i];
        } else {
            answer(batch, &queries[i]);
        }
    }
    batch->queries.size = batch->misses * sizeof *queries;
}

bool batch_intern(EdgeBatch *batch, IdTable *texts) {
    IdQuery *queries = (IdQuery *)batch->queries.data;
    size_t count = batch->queries.size / sizeof *queries;
    if (!id_table_add_all(texts, queries, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        answer(batch, &queries[i]);
    }
    return true;
}
