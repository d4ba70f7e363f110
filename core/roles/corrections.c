#include "core/roles/corrections.h"

#include "core/base/scope.h"
#include "core/roles/inertia.h"

#include <math.h>

static const double EDGES_PRIOR = 0.5; // added to each pair of roles

static Corrections corrections_new(Scratch *scratch, uint32_t rows) {
    return (Corrections){.was = partition_new(scratch, rows, false),
                         .is = partition_new(scratch, rows, false),
                         .rival = scratch_alloc(scratch, rows, sizeof(uint32_t)),
                         .misplaced = scratch_zeroed(scratch, rows, sizeof(bool))};
}

// Today's role is the home of one earlier role, or after a merge of several. Each in turn is the vertex's rival.
static void seek_rival(Corrections *c, uint32_t vertex, uint32_t first) {
    for (uint32_t role = first; role < c->earlier->graph.count; role++) {
        if (matrix_row(c->homes, role)[c->is.label[vertex]] > 0) {
            c->rival[vertex] = role;
            c->suspects++;
            return;
        }
    }
}

static bool is_suspect(const Corrections *c, uint32_t vertex) {
    uint32_t was = c->was.label[vertex];
    double confidence = c->earlier->roles.confidence[vertex];
    return was < c->earlier->graph.count && matrix_row(c->homes, was)[c->is.label[vertex]] == 0 &&
           confidence < (1 - confidence) * exp(FIRM_NATS);
}

Corrections corrections_suspect(Scratch *scratch, const RoleLevel *earlier, uint32_t earlier_vertices,
                                const RoleLevel *now, const uint32_t *earlier_vertex, uint32_t vertices) {
    Corrections c = corrections_new(scratch, earlier_vertices);
    if (!run_ok(scratch->run) || now->graph.count == 0) {
        return c;
    }
    c.earlier = earlier;
    c.was.count = earlier->graph.count + 1;
    c.is.count = now->graph.count;
    for (uint32_t vertex = 0; vertex < earlier_vertices; vertex++) {
        c.was.label[vertex] = earlier->graph.count;
        c.is.label[vertex] = 0;
        c.rival[vertex] = NO_GROUP;
    }
    for (uint32_t today = 0; today < vertices; today++) {
        uint32_t vertex = earlier_vertex[today];
        if (vertex != NO_VERTEX && role_of(now, today) < now->graph.count) {
            c.was.label[vertex] = role_of(earlier, vertex);
            c.is.label[vertex] = role_of(now, today);
        }
    }
    c.homes = inertia_homes(scratch, &c.was, &c.is);
    for (uint32_t vertex = 0; vertex < earlier_vertices && run_ok(scratch->run); vertex++) {
        if (is_suspect(&c, vertex)) {
            seek_rival(&c, vertex, 0);
        }
    }
    return c;
}

// Roles × roles: the log of the chance that an edge of the row's role goes to the column's, and that it comes from it.
typedef struct {
    Matrix to, from;
    double *nats; // by suspect: for its earlier role, against its rival
} Hearing;

static Hearing hearing_new(Scratch *scratch, uint32_t roles, uint32_t vertices) {
    return (Hearing){matrix_new(scratch, roles, roles), matrix_new(scratch, roles, roles),
                     scratch_zeroed(scratch, vertices, sizeof(double))};
}

static void set_chances(const RoleLevel *level, const Hearing *hearing) {
    size_t count = level->graph.count;
    for (size_t r = 0; r < count; r++) {
        const Role *role = &level->graph.roles[r];
        double ends = role->size * (role->degree_out + role->degree_in) + 2 * EDGES_PRIOR * (double)count;
        for (size_t s = 0; s < count; s++) {
            double each = role_link_ends(&level->roles.tree, r, s);
            matrix_row(hearing->to, r)[s] = log((each * level->graph.links[r * count + s].edges + EDGES_PRIOR) / ends);
            matrix_row(hearing->from, r)[s] =
                log((each * level->graph.links[s * count + r].edges + EDGES_PRIOR) / ends);
        }
    }
}

static inline void weigh_end(const Corrections *c, Matrix chances, uint32_t vertex, uint32_t other, double *nats) {
    if (c->rival[vertex] == NO_GROUP || other == vertex) {
        return;
    }
    uint32_t role = role_of(c->earlier, other);
    if (role < chances.columns) {
        nats[vertex] += matrix_row(chances, c->was.label[vertex])[role] - matrix_row(chances, c->rival[vertex])[role];
    }
}

// Closes each suspect's case, unless it has another rival.
static void give_verdicts(Corrections *c, double *nats) {
    const Role *roles = c->earlier->graph.roles;
    c->suspects = 0;
    for (uint32_t vertex = 0; vertex < c->was.rows; vertex++) {
        uint32_t rival = c->rival[vertex];
        if (rival != NO_GROUP) {
            double prior = log((double)roles[c->was.label[vertex]].size / roles[rival].size);
            c->misplaced[vertex] |= prior + nats[vertex] < FIRM_NATS;
            c->rival[vertex] = NO_GROUP;
            nats[vertex] = 0;
            seek_rival(c, vertex, rival + 1);
        }
    }
}

bool corrections_confirm(Run *run, const Csr *earlier_edges, Corrections *c) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Hearing hearing = hearing_new(&scratch, c->earlier->graph.count, earlier_edges->rows);
    if (!run_ok(run)) {
        return false;
    }
    set_chances(c->earlier, &hearing);
    while (c->suspects > 0 && run_ok(run)) {
        for (uint32_t source = 0; source < earlier_edges->rows && run_ok(run); source++) {
            for (uint64_t e = earlier_edges->offsets[source]; e < earlier_edges->offsets[source + 1]; e++) {
                weigh_end(c, hearing.to, source, earlier_edges->columns[e], hearing.nats);
                weigh_end(c, hearing.from, earlier_edges->columns[e], source, hearing.nats);
            }
        }
        give_verdicts(c, hearing.nats);
    }
    return run_ok(run);
}

void corrections_rehearse(Run *run, uint32_t earlier_vertices) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    corrections_new(&scratch, earlier_vertices);
    inertia_homes(&scratch, &(Partition){.count = ROLES_MAX + 1}, &(Partition){.count = ROLES_MAX});
    hearing_new(&scratch, ROLES_MAX, earlier_vertices);
}
