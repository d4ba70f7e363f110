#include "core/labels/views.h"

#include "core/attributes/encode.h"
#include "core/attributes/words.h"
#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/linalg/moments.h"
#include "core/linalg/tile.h"

#include <float.h>
#include <math.h>

enum {
    VIEW_CELLS = 1 << 25, // a larger graph gets narrower views
    FEWEST_COLUMNS = 32,
    LINE_COLUMNS = 16,
    OWN_COLUMNS = 128,
    POSITION_COLUMNS = 64,
    HOPS_A_ROUND = 4, // of the subspace iteration
    ROW_GRAIN = 2048,
};
static const float POSITION_SHIFT = 0.2F;   // of the eigenvalues, so that the negative ones fade first
static const double FAINTEST_COLUMN = 0.03; // beside the strongest

static size_t view_width(size_t vertices, size_t most) {
    return MIN(MAX(VIEW_CELLS / MAX(vertices, 1) / LINE_COLUMNS * LINE_COLUMNS, FEWEST_COLUMNS), most);
}

// Subspace iteration on the adjacency matrix, with the mean degree added to each (Qin and Rohe, 2013): without that,
// small components and whiskers take the leading eigenvectors. It stops early, which blends in the next ones.
bool views_of_position(Scratch *holder, const Walks *walks, size_t vertices, uint64_t seed, Views *views) {
    Run *run = holder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t width = view_width(vertices, POSITION_COLUMNS);
    MatrixF out = views->position = matrixf_new(holder, vertices, width);
    MatrixF x = matrixf_new(&scratch, vertices, width), y = matrixf_new(&scratch, vertices, width);
    float *scale = scratch_zeroed(&scratch, vertices, sizeof *scale);
    if (!run_ok(run)) {
        return moments_whiten(run, &x, true);
    }
    double mean_degree = FLT_EPSILON;
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        mean_degree += way_degree(&walks->both, vertex) / (double)vertices;
    }
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        scale[vertex] = 1 / (way_degree(&walks->both, vertex) + (float)mean_degree);
    }
    noise_add(memset(x.data, 0, vertices * width * sizeof(float)), vertices * width, 1, seed);
    for (unsigned hop = 1; hop <= roundup(walks->hops, HOPS_A_ROUND) + 1 && run_ok(run); hop++) {
        MatrixF next = matrixf_columns(y, 0, x.columns);
        walks_step(run, (Step){&walks->both.edges, scale, 1, 0, POSITION_SHIFT, x, x, next});
        y = x;
        x = next;
        if (hop % HOPS_A_ROUND == 0) {
            moments_whiten(run, &x, true);
        }
    }
    out.columns = views->position.columns = y.columns = x.columns;
    return rows_to_unit(run, x, x) && walks_damp_hubs(run, walks, x, x) && walks_spread(run, walks, x, 2, y, out) &&
           rows_to_unit(run, out, out);
}

static double strength_of(const ColumnReport *report) {
    return report->strength * report->kept;
}

Leaders leaders_choose(const ColumnReport *reports, size_t count) {
    Leaders leaders = {0};
    for (size_t i = 0; i < count; i++) {
        size_t place = leaders.count;
        for (; place > 0 && strength_of(&reports[i]) > strength_of(&reports[leaders.index[place - 1]]); place--) {
            if (place < LEADING_COLUMNS) {
                leaders.index[place] = leaders.index[place - 1];
            }
        }
        if (place < LEADING_COLUMNS && strength_of(&reports[i]) > 0) {
            leaders.index[place] = i;
            leaders.count += leaders.count < LEADING_COLUMNS;
        }
    }
    return leaders;
}

static bool encode_own(Run *run, const Columns *columns, uint64_t seed, MatrixF *own) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    float *weights = scratch_alloc(&scratch, columns->count, sizeof *weights);
    if (run->rehearsal) {
        terms_rehearse_encode(run, columns->all_terms, columns->count, *own);
    }
    if (!run_ok(run)) {
        return false;
    }
    double strongest = columns->leaders.count ? strength_of(&columns->reports[columns->leaders.index[0]]) : 0;
    for (size_t i = 0; i < columns->count; i++) {
        weights[i] = (float)fmax((1 + strength_of(&columns->reports[i])) / (1 + strongest), FAINTEST_COLUMN);
    }
    return terms_encode(run, columns->terms, weights, columns->count, seed, own) && rows_to_unit(run, *own, *own);
}

static bool add_attributes(Scratch *holder, const Walks *walks, const Columns *columns, uint64_t seed, Views *views) {
    Run *run = holder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t vertices = views->position.rows, most = view_width(vertices, OWN_COLUMNS);
    views->own = matrixf_new(holder, vertices, MIN(most, columns->all_terms));
    encode_own(run, columns, seed, &views->own);
    size_t width = views->own.columns, near_width = MIN(width, most / 2);
    for (size_t way = 0; way < walks->way_count; way++) {
        views->near[way] = matrixf_new(holder, vertices, near_width);
    }
    views->spread = walks_field(holder, vertices, width);
    MatrixF damped = walks_field(&scratch, vertices, width), spare = walks_field(&scratch, vertices, width);
    for (size_t way = 0; way < walks->way_count && run_ok(run); way++) {
        walks_mean(run, &walks->ways[way], matrixf_columns(views->own, 0, near_width), views->near[way]);
    }
    return run_ok(run) && walks_damp_hubs(run, walks, views->own, damped) &&
           walks_spread(run, walks, damped, walks->hops, spare, views->spread) &&
           rows_to_unit(run, views->spread, views->spread);
}

enum { LOG_DEGREE, INVERSE_DEGREE, DEGREE_MEASURES };
enum { OTHER_MEASURES = 4 }; // in a profile, beside one for each way and each leader

typedef struct {
    const Walks *walks;
    const Columns *columns;
    const uint8_t *sides;
    MatrixF near_degrees, profile;
} Profiling;

// A number's rank, or else the length, which unit rows lose and which can be the best clue.
static float measure_cell(const Terms *terms, uint32_t vertex) {
    TermRow row = terms_of_vertex(terms, vertex);
    if (row.begin == row.end) {
        return terms->ranked ? 1 : 0; // the middle rank
    }
    return terms->ranked ? row.begin->weight : log1pf((float)words_hash(attribute_at(terms->column, vertex), NULL));
}

static void profile_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Profiling *job = context;
    const Walks *walks = job->walks;
    for (size_t vertex = begin; vertex < end; vertex++) {
        float *next = matrixf_row(job->profile, vertex), degree = way_degree(&walks->both, vertex);
        const float *near = matrixf_row(job->near_degrees, vertex);
        for (size_t way = 0; way < walks->way_count; way++) {
            *next++ = log1pf(way_degree(&walks->ways[way], vertex));
        }
        *next++ = near[LOG_DEGREE];
        *next++ = logf(0.1F + degree * near[INVERSE_DEGREE]); // the walks that arrive in one step
        *next++ = job->sides ? job->sides[vertex] : 0;
        *next++ = walks->both.edges.weights ? log1pf((float)csr_degree(&walks->both.edges, vertex)) : 0;
        for (size_t i = 0; i < job->columns->leaders.count; i++) {
            *next++ = measure_cell(&job->columns->terms[job->columns->leaders.index[i]], vertex);
        }
    }
}

static bool add_profile(Scratch *holder, Profiling job, Views *views) {
    Run *run = holder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t vertices = views->position.rows;
    job.profile = views->profile =
        matrixf_new(holder, vertices, job.walks->way_count + OTHER_MEASURES + job.columns->leaders.count);
    job.near_degrees = matrixf_new(&scratch, vertices, DEGREE_MEASURES);
    MatrixF degrees = matrixf_new(&scratch, vertices, DEGREE_MEASURES);
    Matrix moments = matrix_new(&scratch, MOMENTS, 1);
    if (!run_ok(run)) {
        return false;
    }
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        matrixf_row(degrees, vertex)[LOG_DEGREE] = log1pf(way_degree(&job.walks->both, vertex));
        matrixf_row(degrees, vertex)[INVERSE_DEGREE] = job.walks->both.inverse_degree[vertex];
    }
    walks_mean(run, &job.walks->both, degrees, job.near_degrees);
    parallel_for(run, vertices, ROW_GRAIN, profile_block, &job);
    for (size_t j = 0; j < job.profile.columns && run_ok(run); j++) {
        moments_level(run, matrixf_columns(job.profile, j, j + 1), moments);
    }
    return run_ok(run);
}

bool views_of_attributes(Scratch *holder, const Walks *walks, const Columns *columns, const uint8_t *sides,
                         uint64_t seed, Views *views) {
    add_attributes(holder, walks, columns, seed, views);
    return add_profile(holder, (Profiling){walks, columns, .sides = sides}, views);
}
