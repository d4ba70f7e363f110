// The tables with a row for each community, and those of what lies inside one.
#include "server/types/gne/parts.h"

#include "core/community/ties.h"
#include "server/data/graph_bundle.h"
#include "server/results/alignment.h"
#include "server/results/changes.h"
#include "server/results/makeup.h"
#include "server/tables/graph_tables.h"
#include "server/types/gne/positions.h"

#include <math.h>

enum { ID, PARENT, LEVEL, SIZE, CHILDREN, LABEL, RADIUS, CENTER, DISC, KIND, MODULARITY, CHANCE, LINEAGE };

static const char *const KINDS[COMMUNITY_KINDS + 1] = {[COMMUNITY_FOUND] = "found",
                                                       [COMMUNITY_GIVEN] = "given",
                                                       [COMMUNITY_BUNDLE] = "bundle",
                                                       [COMMUNITY_ARBITRARY] = "arbitrary"};

static const Field COMMUNITY[] = {
    [ID] = {"id", .kind = FIELD_INTEGER},
    [PARENT] = {"parent", FIELD_INTEGER, .nullable = true},
    [LEVEL] = {"level", FIELD_INTEGER, .help = "The root has 0."},
    [SIZE] = {"size", FIELD_INTEGER, .help = "Its vertices."},
    [CHILDREN] = {"children", FIELD_INTEGER,
                  .help = "How many communities it splits into; 0 if it holds its vertices directly."},
    [LABEL] = {"label", FIELD_TEXT, "Its attribute value, in a given hierarchy.", .nullable = true},
    [RADIUS] = {"radius", FIELD_NUMBER, .nullable = true},
    [CENTER] = {"center", FIELD_NUMBER, .list_up_to = ANY_LENGTH, .nullable = true},
    [DISC] = {"disc", FIELD_OBJECT, .nullable = true,
              .members = FIELDS({"x", .kind = FIELD_NUMBER}, {"y", .kind = FIELD_NUMBER}, {"r", .kind = FIELD_NUMBER})},
    [KIND] = {"kind", FIELD_TEXT,
              "A `bundle` gathers small components. An `arbitrary` part did not beat chance. Null for a job of release "
              "0.1.0, as are the next two.",
              .choices = KINDS, .nullable = true},
    [MODULARITY] = {"modularity", FIELD_NUMBER, "Of its split into children, among its own edges. Null for a leaf.",
                    .nullable = true},
    [CHANCE] = {"chance", FIELD_NUMBER,
                "What the same search finds once those edges are rewired. Null for a leaf, a bundle or a given split.",
                .nullable = true},
    [LINEAGE] = LINEAGE_COLUMN,
    {0},
};

typedef struct {
    const Hierarchy *tree;
    Positions *positions; // NULL if the job made no embedding
    const uint32_t *lineages;
    int64_t level, parent; // of the rows to keep; negative for any
} Listed;

static Cell score_cell(double score) {
    return isnan(score) ? NULL_CELL : DOUBLE_CELL(score);
}

static Cell community_cell(const Column *column, Row row) {
    const Listed *listed = column->context;
    const Hierarchy *tree = listed->tree;
    const Community *community = &tree->communities[row.index];
    switch (column->part) {
    case ID:
        return INTEGER_CELL(row.index);
    case PARENT:
        return row.index ? INTEGER_CELL(community->parent) : NULL_CELL;
    case LEVEL:
        return INTEGER_CELL(community->level);
    case SIZE:
        return INTEGER_CELL(community->size);
    case CHILDREN:
        return INTEGER_CELL(community->child_count);
    case LABEL:
        return tree->labels.count ? strings_cell(&(Column){.context = (void *)&tree->labels}, row) : NULL_CELL;
    case RADIUS:
        return listed->positions ? DOUBLE_CELL(listed->positions->embedding.radii[row.index]) : NULL_CELL;
    case CENTER:
        return listed->positions ? positions_center(listed->positions, (uint32_t)row.index) : NULL_CELL;
    case KIND:
        return tree->kinds ? TEXT_CELL(text_of(KINDS[tree->kinds[row.index]])) : NULL_CELL;
    case MODULARITY:
        return tree->scores ? score_cell(tree->scores[row.index].modularity) : NULL_CELL;
    case CHANCE:
        return tree->scores ? score_cell(tree->scores[row.index].chance) : NULL_CELL;
    case LINEAGE:
        return lineage_cell(lineage_of(listed->lineages, (uint32_t)row.index));
    default:
        return NULL_CELL;
    }
}

static Cell disc_cell(const Column *column, Row row) {
    return DOUBLE_CELL(((const double *)column->context)[3 * row.index + column->part]);
}

static bool matches(const void *context, size_t index) {
    const Listed *listed = context;
    const Community *community = &listed->tree->communities[index];
    return (listed->level < 0 || listed->level == community->level) &&
           (listed->parent < 0 || listed->parent == community->parent);
}

static bool make_communities(Subject *subject, const Field *columns) {
    Table *table = subject->table;
    uint32_t parent = 0;
    Galaxy *galaxy = gne_load(subject, "parent", &parent);
    Listed *listed = scratch_alloc(&table->scratch, 1, sizeof *listed);
    bool mapped = bundle_find(subject->result, POINTS_ARRAY);
    Transfer loading = {.bundle = subject->result};
    if (!galaxy || !listed || !transfer_evidence(&loading, galaxy) || (mapped && !transfer_discs(&loading, galaxy))) {
        return false;
    }
    *listed = (Listed){&galaxy->tree, galaxy->dimensions ? positions_load(table, subject->result, galaxy) : NULL,
                       alignment_lineages(subject->result),
                       json_has(subject->query, "level") ? json_get_integer(subject->query, "level") : -1,
                       json_has(subject->query, "parent") ? (int64_t)parent : -1};
    table->total = galaxy->tree.community_count;
    for (size_t part = 0; columns[part].name; part++) {
        const Field *column = &columns[part];
        for (size_t i = 0; part == DISC && mapped && column->members[i].name; i++) {
            table_add(table, (Column){column->members[i].name, disc_cell, galaxy->map.discs, i, .group = column->name});
        }
        Spread spread = part == CENTER ? (Spread){galaxy->dimensions, CELL_DOUBLES, column->name, 0} : (Spread){0};
        if (part != DISC || !mapped) {
            table_add(table, (Column){column->name, community_cell, listed, part, .spread = spread});
        }
    }
    return run_ok(subject->run) && ((listed->level < 0 && listed->parent < 0) || table_filter(table, matches, listed));
}

const Result GNE_COMMUNITIES = {"communities",
                                RESULT_TABLE,
                                "The tree",
                                make_communities,
                                COMMUNITY,
                                FIELDS({"level", FIELD_INTEGER, .help = "Only those on this level."},
                                       {"parent", FIELD_INTEGER, .help = "Only this community's children."}),
                                .title = "Communities",
                                .reach = REACH_SAVED};

enum { TIE_FROM, TIE_TO, TIE_WEIGHT };

static const Field TIE[] = {
    [TIE_FROM] = {"from", .kind = FIELD_INTEGER},
    [TIE_TO] = {"to", .kind = FIELD_INTEGER},
    [TIE_WEIGHT] = {"weight", FIELD_NUMBER, "As uploaded, both directions added.", .nullable = true},
    {0}};

static Cell tie_cell(const Column *column, Row row) {
    const ChildTie *tie = (const ChildTie *)column->context + row.index;
    return column->part == TIE_WEIGHT ? DOUBLE_CELL(tie->weight)
                                      : INTEGER_CELL(column->part == TIE_FROM ? tie->from : tie->to);
}

static bool make_ties(Subject *subject, const Field *columns) {
    Table *table = subject->table;
    uint32_t parent = 0;
    const Galaxy *galaxy = gne_load(subject, "parent", &parent);
    Graph graph;
    ChildTies ties;
    if (!galaxy || !graph_load(subject->graph, &graph) ||
        !ties_find(&table->scratch, &graph.edges, &galaxy->tree, parent, &ties)) {
        return false;
    }
    table->total = ties.count;
    table->selection = ties.order;
    return table_add_fields(table, columns, tie_cell, ties.items);
}

const Result GNE_TIES = {"ties",
                         RESULT_TABLE,
                         "The weight between a community's children, heaviest first",
                         make_ties,
                         TIE,
                         FIELDS({"parent", FIELD_INTEGER, "The community.", .fallback = "0"}),
                         .title = "Ties",
                         .reach = REACH_LINKED};

static bool make_edges(Subject *subject, const Field *columns) {
    (void)columns;
    Table *table = subject->table;
    uint32_t community = 0;
    const Galaxy *galaxy = gne_load(subject, "community", &community);
    Graph graph;
    if (galaxy && table_of_edges(table, subject->graph) && community > 0 && graph_load(subject->graph, &graph)) {
        table->selection = inner_edges_find(&table->scratch, &graph.edges, &galaxy->tree, community, &table->total);
    }
    return run_ok(subject->run);
}

const Result GNE_EDGES = {
    "edges",         RESULT_TABLE, "The edges inside a community",
    make_edges,      EDGE_COLUMNS, FIELDS({"community", FIELD_INTEGER, "The community.", .fallback = "0"}),
    .title = "Edges"};

static bool make_makeup(Subject *subject, const Field *columns) {
    bool one = json_has(subject->query, "community");
    if (one && json_has(subject->query, "parent")) {
        return run_fail(subject->run, ERROR_INVALID, "give \"community\" for one row or \"parent\" for its children's");
    }
    uint32_t id = 0;
    const Galaxy *galaxy = gne_load(subject, one ? "community" : "parent", &id);
    if (!galaxy) {
        return false;
    }
    uint32_t first = one ? id : galaxy->tree.communities[id].first_child;
    uint32_t count = one ? 1 : galaxy->tree.communities[id].child_count;
    Members *groups = scratch_alloc(&subject->table->scratch, count, sizeof *groups);
    for (uint32_t i = 0; groups && i < count; i++) {
        groups[i] = community_members(&galaxy->tree, first + i);
    }
    return groups && makeup_make(subject, columns, groups, first, count);
}

const Result GNE_MAKEUP = {
    "makeup",
    RESULT_TABLE,
    MAKEUP_HELP,
    make_makeup,
    FIELDS(MAKEUP_COLUMNS, {"roles", FIELD_OBJECT, "Those of the job that `by` names.", .optional = true,
                            .members = FIELDS(CENSUS_FIELDS(FIELD_INTEGER))}),
    FIELDS({"community", FIELD_INTEGER, .help = "A row for this community."},
           {"parent", FIELD_INTEGER, .help = "A row for each of its children; the root's by default."}, MAKEUP_QUERY,
           OTHER_JOB_QUERY),
    .title = "Makeup"};
