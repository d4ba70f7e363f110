#include "tests/support/similarity.h"

#include "core/base/random.h"
#include "core/linalg/small.h"

SimilarityParams default_similarity(void) {
    return (SimilarityParams){.beta = 0.5, .normalize = true, .tolerance = 1e-3, .max_iterations = 2000};
}

Graph random_digraph(Run *run, uint32_t vertices, double density, double decades, uint64_t seed) {
    Scratch scratch = {.run = run};
    size_t pairs = (size_t)vertices * vertices, count = 0;
    Arc *arcs = scratch_alloc(&scratch, pairs, sizeof *arcs);
    double *weights = scratch_alloc(&scratch, pairs, sizeof *weights);
    require(arcs && weights);
    Random random = random_stream(seed, 0);
    for (size_t pair = 0; pair < pairs; pair++) {
        if (random_uniform(&random) < density) {
            arcs[count] = (Arc){pair / vertices, pair % vertices};
            weights[count++] = pow(10, decades * (2 * random_uniform(&random) - 1));
        }
    }
    Graph graph = test_graph(run, vertices, arcs, decades > 0 ? weights : NULL, count, DIRECTION_DIRECTED);
    scratch_free(&scratch);
    return graph;
}

Flow flow_from(Run *run, Graph graph, bool directed, bool normalize) {
    Flow flow;
    require_ok(run, flow_build(run, &graph, &(FlowParams){directed, true, normalize}, &flow));
    graph_free(&graph);
    return flow;
}

static Matrix zeros(Scratch *scratch, size_t rows, size_t columns) {
    Matrix m = small_zeroed(scratch, rows, columns);
    require(m.data);
    return m;
}

Matrix random_matrix(Scratch *scratch, size_t rows, size_t columns, uint64_t seed) {
    Matrix m = zeros(scratch, rows, columns);
    require(panel_fill_random(scratch->run, panel_of(m), seed));
    return m;
}

Matrix plain_transpose(Scratch *scratch, Matrix a) {
    Matrix out = zeros(scratch, a.columns, a.rows);
    small_transpose(1, a, out);
    return out;
}

Matrix plain_product(Scratch *scratch, Matrix a, Matrix b) {
    Matrix out = zeros(scratch, a.rows, b.columns);
    for (size_t i = 0; i < a.rows; i++) {
        for (size_t k = 0; k < a.columns; k++) {
            double entry = matrix_row(a, i)[k];
            for (size_t j = 0; entry != 0 && j < b.columns; j++) {
                matrix_row(out, i)[j] += entry * matrix_row(b, k)[j];
            }
        }
    }
    return out;
}

Matrix plain_outer(Scratch *scratch, Matrix x) {
    return plain_product(scratch, x, plain_transpose(scratch, x));
}

Matrix plain_sum(Scratch *scratch, Matrix a, double t, Matrix b) {
    Matrix out = zeros(scratch, a.rows, a.columns);
    small_copy(1, a, out);
    small_add(t, b, out);
    return out;
}

Matrix plain_identity(Scratch *scratch, size_t size) {
    Matrix out = zeros(scratch, size, size);
    small_set_diagonal(out, 1);
    return out;
}

double plain_distance(Matrix a, Matrix b) {
    double square = 0;
    for (size_t i = 0; i < b.rows; i++) {
        for (size_t j = 0; j < b.columns; j++) {
            double difference = matrix_row(a, i)[j] - matrix_row(b, i)[j];
            square += difference * difference;
        }
    }
    return square == 0 ? 0 : sqrt(square / small_dot(b, b));
}

Matrix plain_adjacency(Scratch *scratch, const Flow *flow, bool normalize) {
    size_t n = flow->out.rows;
    Matrix a = zeros(scratch, n, n), degrees = zeros(scratch, 2, n);
    double *sent = matrix_row(degrees, 0), *taken = matrix_row(degrees, 1), mean = 0;
    for (size_t i = 0; i < n; i++) {
        for (uint64_t e = flow->out.offsets[i]; e < flow->out.offsets[i + 1]; e++) {
            double weight = csr_weight(&flow->out, e);
            matrix_row(a, i)[flow->out.columns[e]] = weight;
            sent[i] += weight;
            taken[flow->out.columns[e]] += weight;
            mean += weight / (double)n;
        }
    }
    for (size_t cell = 0; normalize && cell < n * n; cell++) {
        a.data[cell] /= sqrt((sent[cell / n] + mean) * (taken[cell % n] + mean));
    }
    return a;
}

// M is symmetric, so A M Aᵀ is A (A M)ᵀ.
static Matrix sandwich(Scratch *scratch, Matrix a, Matrix m) {
    return plain_product(scratch, a, plain_transpose(scratch, plain_product(scratch, a, m)));
}

Matrix plain_gamma(Scratch *scratch, Matrix a, Matrix m) {
    return plain_sum(scratch, sandwich(scratch, a, m), 1, sandwich(scratch, plain_transpose(scratch, a), m));
}

static double *decompose(Scratch *scratch, Matrix m, Matrix *vectors) {
    double *values = zeros(scratch, 1, m.rows).data;
    *vectors = plain_transpose(scratch, m);
    require(dense_eigen(scratch->run, *vectors, values));
    return values;
}

double *plain_eigenvalues(Scratch *scratch, Matrix m) {
    Matrix vectors;
    return decompose(scratch, m, &vectors);
}

Matrix plain_truncation(Scratch *scratch, Matrix m, size_t rank) {
    Matrix vectors;
    const double *values = decompose(scratch, m, &vectors);
    for (size_t i = 0; i < rank; i++) {
        small_copy(sqrt(fmax(values[i], 0)), matrix_rows(vectors, i, i + 1), matrix_rows(vectors, i, i + 1));
    }
    return plain_outer(scratch, plain_transpose(scratch, matrix_rows(vectors, 0, rank)));
}
