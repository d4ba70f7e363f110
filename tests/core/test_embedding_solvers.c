// Eq. 1, 2 and 12 for one family, against plain statements of each in double.
#include "core/gne/embedding/embedding.h"
#include "core/gne/embedding/local.h"
#include "core/gne/embedding/proximity.h"
#include "core/gne/embedding/sphere.h"
#include "tests/support/specimen.h"

#include <math.h>

enum { CHILDREN = 37, CHILD_SIZE = 3 };

typedef struct {
    Scratch scratch;
    Specimen specimen;
    Workspace workspace;
    Profiles profiles;
    MatrixF targets;
} Bench;

static MatrixF new_tile(Bench *bench, size_t rows, size_t columns) {
    float *data = scratch_zeroed(&bench->scratch, rows, tile_stride(columns) * sizeof(float));
    require(data);
    return tile_of(data, rows, columns);
}

static double at(MatrixF tile, size_t row, size_t column) {
    return matrixf_row(tile, row)[column];
}

static Span child_span(size_t child) {
    return (Span){(uint32_t)child * CHILD_SIZE, CHILD_SIZE};
}

// Leaves S in `targets`.
static void bench_open(Run *run, Bench *bench) {
    bench->scratch = (Scratch){.run = run};
    specimen_init(run, SPECIMEN_PLANTED, &bench->specimen);
    bench->workspace = (Workspace){scratch_alloc(&bench->scratch, workspace_floats(CHILDREN), sizeof(float)),
                                   scratch_alloc(&bench->scratch, workspace_doubles(CHILDREN), sizeof(double))};
    bench->profiles = profiles_new(&bench->scratch, &bench->specimen.adjacency);
    bench->targets = new_tile(bench, CHILDREN, CHILDREN);
    Span spans[CHILDREN];
    for (size_t i = 0; i < CHILDREN; i++) {
        spans[i] = child_span(i);
    }
    require_ok(run, profiles_gather(run, &bench->profiles, spans, CHILDREN));
    require(profiles_proximity(run, &bench->profiles, bench->targets));
}

static void bench_close(Bench *bench) {
    profiles_release(&bench->profiles);
    specimen_free(&bench->specimen);
    scratch_free(&bench->scratch);
}

static double plain_proximity(const Csr *a, const double *degrees, Span first, Span second) {
    double sum = 0;
    for (uint32_t u = first.begin; u < first.begin + first.size; u++) {
        for (uint32_t v = second.begin; v < second.begin + second.size; v++) {
            for (uint64_t e = a->offsets[u]; e < a->offsets[u + 1]; e++) {
                uint64_t twin = csr_find(a, v, a->columns[e]);
                sum += twin == NO_ENTRY ? 0 : csr_weight(a, e) * csr_weight(a, twin) / sqrt(degrees[u] * degrees[v]);
            }
        }
    }
    return sum / first.size / second.size;
}

static void proximity_is_equation_1(void **state) {
    Bench bench;
    bench_open(*state, &bench);
    const Csr *a = &bench.specimen.adjacency;
    double *degrees = scratch_alloc(&bench.scratch, a->rows, sizeof(double));
    require(degrees && csr_row_sums(*state, a, degrees));
    for (size_t i = 0; i < CHILDREN + 5; i++) {
        float compared[CHILDREN];
        profiles_compare(&bench.profiles, child_span(i), compared);
        for (size_t j = 0; j < CHILDREN; j++) {
            double expected = plain_proximity(a, degrees, child_span(i), child_span(j));
            assert_near(compared[j], expected, 1e-5 * expected);
            assert_near(i < CHILDREN ? at(bench.targets, i, j) : expected, expected, 1e-5 * expected);
        }
    }
    Span spans[TILE_LANES - 1];
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        spans[i] = child_span(i);
    }
    profiles_release(&bench.profiles);
    require_ok(bench.scratch.run, profiles_gather(*state, &bench.profiles, spans, COUNT_OF(spans)) &&
                                      profiles_spread(*state, &bench.profiles, (Span){CHILD_SIZE, 9 * CHILD_SIZE}));
    for (size_t i = 0; i < CHILDREN; i++) {
        float compared[COUNT_OF(spans)];
        profiles_compare(&bench.profiles, child_span(i), compared);
        for (size_t j = 0; j < COUNT_OF(spans); j++) {
            double expected = plain_proximity(a, degrees, child_span(i), child_span(j));
            assert_near(compared[j], expected, 1e-5 * expected);
        }
    }
    bench_close(&bench);
}

static double product(MatrixF a, size_t i, MatrixF b, size_t j) {
    double sum = 0;
    for (size_t r = 0; r < a.rows; r++) {
        sum += at(a, r, i) * at(b, r, j);
    }
    return sum;
}

static void tile_products_match_plain_ones(void **state) {
    Bench bench = {.scratch.run = *state};
    for (size_t size = 1; size < 40; size += 6) {
        MatrixF frame = new_tile(&bench, size, size + 3);
        MatrixF turned = new_tile(&bench, size + 3, size);
        MatrixF identity = new_tile(&bench, size, size);
        MatrixF cross = new_tile(&bench, size + 3, size + 3);
        tile_random_frame(frame, size);
        tile_transpose(frame, turned);
        tile_multiply(frame, turned, identity);
        tile_cross(frame, frame, cross);
        for (size_t i = 0; i < size; i++) {
            for (size_t j = 0; j < size; j++) {
                assert_near(at(identity, i, j), i == j, 1e-4);
                assert_near(at(cross, i + 3, j), product(frame, i + 3, frame, j), 1e-5);
            }
        }
    }
    scratch_free(&bench.scratch);
}

typedef struct {
    MatrixF targets, negatives;
    LocalModel model;
    float bias[CHILDREN];
    SphereProblem sphere;
} Objective;

static double softmax_loss(const Objective *o) {
    double loss = 0;
    for (size_t i = 0; i < CHILDREN; i++) {
        double total = 0;
        for (size_t j = 0; j < CHILDREN; j++) {
            double score = product(o->model.points, i, o->model.contexts, j) + o->bias[j];
            total += exp(score);
            loss -= at(o->targets, j, i) * score;
        }
        loss += log(total);
    }
    return loss;
}

static double sampled_loss(const Objective *o) {
    double loss = 0;
    for (size_t i = 0; i < CHILDREN; i++) {
        for (size_t j = 0; j < CHILDREN; j++) {
            double score = product(o->model.points, i, o->model.contexts, j);
            loss += at(o->targets, j, i) * log1p(exp(-score)) + at(o->negatives, j, i) * log1p(exp(score));
        }
    }
    return loss;
}

static double sphere_loss(const Objective *o) {
    MatrixF p = o->model.points;
    double chords[CHILDREN][CHILDREN];
    double norm = 0;
    for (size_t i = 0; i < CHILDREN; i++) {
        for (size_t j = 0; j < CHILDREN; j++) {
            double cosine = product(p, i, p, j) / sqrt(product(p, i, p, i) * product(p, j, p, j));
            chords[i][j] = i == j ? 0 : sqrt(2 - 2 * cosine);
            norm = hypot(norm, chords[i][j]);
        }
    }
    double stress = 0;
    for (size_t i = 0; i < CHILDREN; i++) {
        for (size_t j = 0; j < CHILDREN; j++) {
            stress = hypot(stress, at(o->sphere.distances, i, j) - chords[i][j] / norm);
        }
    }
    return stress + o->sphere.mu * exp(-o->sphere.gamma * norm);
}

static Objective objective_new(Run *run, Bench *bench, size_t rank) {
    bench_open(run, bench);
    require(local_targets(bench->targets));
    Objective o = {bench->targets, new_tile(bench, CHILDREN, CHILDREN),
                   .model = {new_tile(bench, rank, CHILDREN), new_tile(bench, rank, CHILDREN)},
                   .sphere = {new_tile(bench, CHILDREN, CHILDREN), EMBEDDING_DEFAULT_MU, EMBEDDING_DEFAULT_GAMMA}};
    require_ok(run, local_factor(run, bench->workspace, o.targets, o.model, o.bias));
    sphere_distances(o.model.points, o.sphere.distances);
    return o;
}

// By Gibbs' inequality no model can do better than the entropy of P.
static void the_closed_form_attains_the_optimum(void **state) {
    Bench bench;
    Objective o = objective_new(*state, &bench, CHILDREN - 1);
    double entropy = 0;
    for (size_t i = 0; i < CHILDREN; i++) {
        for (size_t j = 0; j < CHILDREN; j++) {
            entropy -= at(o.targets, j, i) * log(at(o.targets, j, i));
        }
    }
    assert_near(softmax_loss(&o), entropy, 1e-5 * entropy);

    MatrixF points = new_tile(&bench, CHILDREN, CHILDREN);
    MatrixF distances = new_tile(&bench, CHILDREN, CHILDREN);
    require(local_solve_direct(*state, bench.workspace, o.targets, points));
    sphere_distances(points, distances);
    for (size_t cell = 0; cell < tile_cells(distances); cell++) {
        assert_near(distances.data[cell], o.sphere.distances.data[cell], 0.01 * distances.data[cell]);
    }
    bench_close(&bench);
}

static void polishing_improves_a_truncated_optimum(void **state) {
    for (size_t rank = 2; rank < CHILDREN; rank *= 4) {
        Bench bench;
        Objective o = objective_new(*state, &bench, rank);
        double before = softmax_loss(&o);
        local_polish(bench.workspace, o.targets, o.model, o.bias);
        require(softmax_loss(&o) < before);
        bench_close(&bench);
    }
}

static void check_gradient(double (*loss)(const Objective *), const Objective *o, MatrixF values, MatrixF gradient) {
    double error = 0;
    double size = 0;
    for (size_t r = 0; r < values.rows; r++) {
        for (size_t i = 0; i < values.columns; i++) {
            float *value = matrixf_row(values, r) + i;
            float held = *value;
            float high = *value = held + 1e-4F;
            double rise = loss(o);
            float low = *value = held - 1e-4F;
            double slope = (rise - loss(o)) / (high - low);
            *value = held;
            error = hypot(error, slope - at(gradient, r, i));
            size = hypot(size, slope);
        }
    }
    require(error < 1e-3 * size);
}

static void gradients_match_finite_differences(void **state) {
    Bench bench;
    Objective o = objective_new(*state, &bench, 4);
    LocalModel gradient = {new_tile(&bench, 4, CHILDREN), new_tile(&bench, 4, CHILDREN)};
    tile_add_noise(o.model.points, 0.5F, 1);
    for (size_t i = 0; i < CHILDREN; i++) {
        matrixf_row(o.negatives, i * 7 % CHILDREN)[i] = 2;
    }
    local_softmax_gradient(bench.workspace, o.targets, o.model, o.bias, gradient);
    check_gradient(softmax_loss, &o, o.model.points, gradient.points);
    check_gradient(softmax_loss, &o, o.model.contexts, gradient.contexts);
    local_sampled_gradient(bench.workspace, o.targets, o.negatives, o.model, gradient);
    check_gradient(sampled_loss, &o, o.model.points, gradient.points);
    check_gradient(sampled_loss, &o, o.model.contexts, gradient.contexts);
    tile_normalize_columns(o.model.points);
    sphere_gradient(bench.workspace, &o.sphere, o.model.points, gradient.points);
    check_gradient(sphere_loss, &o, o.model.points, gradient.points);
    bench_close(&bench);
}

static void both_sphere_solvers_agree_on_one_problem(void **state) {
    for (size_t rank = 3; rank < CHILDREN; rank *= 3) {
        Bench bench;
        Objective o = objective_new(*state, &bench, rank);
        tile_normalize_columns(o.model.points);
        double start = sphere_loss(&o);
        double majorized_stress = sphere_majorize(bench.workspace, &o.sphere, 1, o.model.points);
        double majorized = sphere_loss(&o);
        double adam_stress = sphere_adam(*state, bench.workspace, &o.sphere, 1, o.model.points);
        require(majorized < start);
        assert_near(majorized, sphere_loss(&o), 0.01);
        assert_near(majorized_stress, adam_stress, 0.02);
        o.sphere.mu = 0;
        assert_near(adam_stress, sphere_loss(&o), 1e-4);
        bench_close(&bench);
    }
}

static void negative_sampling_finds_like_distances(void **state) {
    Bench bench;
    Objective o = objective_new(*state, &bench, CHILDREN);
    MatrixF distances = new_tile(&bench, CHILDREN, CHILDREN);
    local_solve_adam(*state, bench.workspace, o.targets, 1, o.model.points);
    sphere_distances(o.model.points, distances);
    float square = sum_of_pairs(distances.data, o.sphere.distances.data, tile_cells(distances), true);
    assert_near(sqrtf(square), 0, 0.15);
    bench_close(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tile_products_match_plain_ones),
        cmocka_unit_test(proximity_is_equation_1),
        cmocka_unit_test(the_closed_form_attains_the_optimum),
        cmocka_unit_test(polishing_improves_a_truncated_optimum),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(both_sphere_solvers_agree_on_one_problem),
        cmocka_unit_test(negative_sampling_finds_like_distances),
    };
    return cmocka_run_group_tests(tests, specimen_open_run, specimen_close_run);
}
