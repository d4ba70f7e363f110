#include "core/graph/builder.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/util.h"

enum { BATCH_ARCS = 4096, BATCH_ID_BYTES = 1 << 15, LARGEST_BLOCK = 1 << 19 };

void builder_init(Builder *builder, Run *run, Direction asked, Negative negative) {
    *builder = (Builder){.run = run, .asked = asked, .texts.run = run, .blocks.run = run, .vertices.run = run};
    builder->batch_ids.run = run;
    batch_init(&builder->batch, run, negative, &builder->texts);
    attribute_store_init(&builder->attributes, run);
}

void builder_clear_rows(Builder *builder) {
    for (size_t i = 0; i < builder_block_count(builder); i++) {
        arc_block_free(builder_block(builder, i));
    }
    builder->blocks.size = 0;
    memset(builder->arcs, 0, sizeof builder->arcs);
}

void builder_free(Builder *builder) {
    builder_clear_rows(builder);
    buffer_free(&builder->blocks);
    buffer_free(&builder->vertices);
    id_table_free(&builder->texts);
    batch_free(&builder->batch);
    buffer_free(&builder->batch_ids);
    attribute_store_free(&builder->attributes);
}

bool builder_key(Builder *builder, Text id, uint64_t line, Key *key) {
    if (!id_check(builder->run, id, line)) {
        return false;
    }
    *key = key_of_number(id);
    if (*key == KEY_TEXT) {
        uint32_t number = id_table_find(&builder->texts, id);
        if (number == ID_ABSENT && !id_table_add(&builder->texts, id, &number)) {
            return false;
        }
        *key |= number;
    }
    return true;
}

static Key *more_vertices(Builder *builder, uint32_t count) {
    if (count > GRAPH_MAX_VERTICES - builder_vertex_count(builder)) {
        run_record(builder->run, ERROR_LIMIT, 0, "the file has more vertices than the limit of %u", GRAPH_MAX_VERTICES);
        return NULL;
    }
    Key *keys = (Key *)buffer_reserve(&builder->vertices, count * sizeof *keys);
    builder->vertices.size += keys ? count * sizeof *keys : 0;
    return keys;
}

bool builder_vertex(Builder *builder, Key key) {
    Key *place = more_vertices(builder, 1);
    if (place) {
        *place = key;
    }
    return place != NULL;
}

bool builder_vertex_range(Builder *builder, Key first, uint32_t count) {
    Key *keys = more_vertices(builder, count);
    for (uint32_t i = 0; keys && i < count && run_ok(builder->run); i++) {
        keys[i] = first + i;
    }
    return run_ok(builder->run);
}

bool builder_attribute(Builder *builder, uint32_t row, Text name, Text value, uint64_t line) {
    uint32_t column;
    return name.size == 0 || (attribute_store_column(&builder->attributes, name, line, &column) &&
                              attribute_store_set(&builder->attributes, column, row, value));
}

// A block of this kind with room in it. Blocks grow with the graph, and are never moved.
static ArcBlock *open_block(Builder *builder, EdgeKind kind, size_t wanted) {
    if (builder->arcs[kind]) {
        ArcBlock *block = builder_block(builder, builder->open[kind]);
        if (block->count < block->capacity) {
            return block;
        }
    }
    ArcBlock block = {.capacity = MIN(LARGEST_BLOCK, MAX(wanted, builder->arcs[kind])), .kind = kind};
    block.arcs = memory_alloc(builder->run, block.capacity, sizeof *block.arcs);
    builder->open[kind] = builder_block_count(builder);
    if (!block.arcs || !buffer_append(&builder->blocks, &block, sizeof block)) {
        arc_block_free(&block);
        return NULL;
    }
    return builder_block(builder, builder->open[kind]);
}

static bool copy_arcs(Builder *builder, const ArcBlock *from) {
    for (size_t done = 0; done < from->count;) {
        ArcBlock *to = open_block(builder, from->kind, from->count - done);
        if (!to || (from->weights && !arc_block_weigh(builder->run, to))) {
            return false;
        }
        size_t count = MIN(from->count - done, to->capacity - to->count);
        memcpy(to->arcs + to->count, from->arcs + done, count * sizeof(Arc));
        if (from->weights) {
            memcpy(to->weights + to->count, from->weights + done, count * sizeof *to->weights);
        }
        for (size_t i = 0; to->weights && !from->weights && i < count; i++) {
            to->weights[to->count + i] = 1;
        }
        to->count += count;
        builder->arcs[from->kind] += count;
        done += count;
    }
    return true;
}

bool builder_take(Builder *builder, EdgeBatch *batch) {
    bool ok = batch_intern(batch, &builder->texts) && copy_arcs(builder, &batch->blocks[EDGE_AS_LISTED]) &&
              copy_arcs(builder, &batch->blocks[EDGE_UNDIRECTED]);
    builder->report.edges.rows += batch->tally.rows;
    builder->report.edges.dropped += batch->tally.dropped;
    builder->report.edges.negative += batch->tally.negative;
    batch_clear(batch);
    return ok && run_ok(builder->run);
}

static bool take_if_full(Builder *builder, EdgeKind kind) {
    return builder->batch.blocks[kind].count < BATCH_ARCS || builder_take(builder, &builder->batch);
}

bool builder_edge(Builder *builder, Arc ends, double weight, EdgeKind kind, uint64_t line) {
    return batch_add(&builder->batch, ends, weight, kind, line) && take_if_full(builder, kind);
}

bool builder_edge_ids(Builder *builder, Text source, Text target, double weight, EdgeKind kind, uint64_t line) {
    static const char padding[sizeof(uint64_t)];
    Buffer *ids = &builder->batch_ids;
    if (!id_check(builder->run, source, line) || !id_check(builder->run, target, line)) {
        return false;
    }
    if (ids->capacity - ids->size < source.size + target.size + sizeof padding) {
        ids->size = 0;
        if (!builder_take(builder, &builder->batch) || !buffer_reserve(ids, BATCH_ID_BYTES)) {
            return false;
        }
    }
    char *first = ids->data + ids->size, *second = mempcpy(first, source.data, source.size);
    memcpy(mempcpy(second, target.data, target.size), padding, sizeof padding);
    ids->size += source.size + target.size;
    return batch_add_ids(&builder->batch, (Text){first, source.size}, (Text){second, target.size}, weight, kind, line);
}

bool builder_put(Builder *builder, Arc ends, double weight) {
    return batch_put(&builder->batch, ends, weight, EDGE_AS_LISTED) && take_if_full(builder, EDGE_AS_LISTED);
}

bool builder_mention(Builder *builder, Arc ends) {
    return builder_put(builder, ends, 0);
}

typedef struct {
    const Builder *builder;
    const Key *sources, *targets;
} EndMap;

static void map_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const EndMap map = *(const EndMap *)context;
    const ArcBlock block = *builder_block(map.builder, begin);
    for (size_t i = 0; i < block.count; i++) {
        block.arcs[i] = (Arc){map.sources[block.arcs[i].source], map.targets[block.arcs[i].target]};
    }
}

bool builder_map_ends(Builder *builder, const Key *sources, const Key *targets) {
    return builder_take(builder, &builder->batch) &&
           parallel_for(builder->run, builder_block_count(builder), 1, map_block, &(EndMap){builder, sources, targets});
}

bool builder_renumber(Builder *builder, const uint32_t *vertex_of) {
    for (uint32_t row = 0; row < builder_vertex_count(builder); row++) {
        builder_vertex_keys(builder)[row] = vertex_of[builder_vertex_keys(builder)[row]];
    }
    return builder_map_ends(builder, vertex_of, vertex_of);
}

KeySpan *builder_spans(Builder *builder) {
    if (!builder_take(builder, &builder->batch)) {
        return NULL;
    }
    KeySpan *spans = memory_alloc(builder->run, builder_block_count(builder) + 1, sizeof *spans);
    if (spans) {
        spans[0] = (KeySpan){builder_vertex_keys(builder), builder_vertex_count(builder)};
        for (size_t i = 0; i < builder_block_count(builder); i++) {
            spans[i + 1] = (KeySpan){(Key *)builder_block(builder, i)->arcs, 2 * builder_block(builder, i)->count};
        }
    }
    return spans;
}

bool builder_ends_declared(Builder *builder, bool *declared) {
    KeySpan *spans = builder_spans(builder);
    KeyRanks vertices = {0}, all = {0};
    bool ok = spans && key_ranks_build(builder->run, spans, 1, &vertices) &&
              key_ranks_build(builder->run, spans, builder_block_count(builder) + 1, &all);
    *declared = all.count == vertices.count;
    key_ranks_free(&vertices);
    key_ranks_free(&all);
    memory_free(spans);
    return ok;
}

bool builder_pack_attributes(Builder *builder, const Ids *ids, Attributes *out) {
    return attribute_store_pack(&builder->attributes, builder_vertex_keys(builder), ids->names.count, out);
}

bool builder_finish(Builder *builder, Graph *graph, Attributes *attributes, Ledger *ledger) {
    return builder_pack_attributes(builder, &graph->ids, attributes) && builder_settle_edges(builder, graph, ledger);
}
