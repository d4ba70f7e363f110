#include "core/similarity/spectrum.h"

#include "core/base/random.h"
#include "core/base/util.h"
#include "core/linalg/lanczos.h"
#include "core/similarity/noise.h"

#include <math.h>

enum {
    LEAST_AUTOMATIC_RANK = 2,
    SPARE_VALUES = 4, // reported beyond the rank
    NARROW_BLOCK = 8,
    WIDE_BLOCK = 16,
    FEW_ROWS = 256,
    MAX_STEPS = 400,
    MAX_RADIUS_STEPS = 300,
    MOST_FACTORS = 320000000, // rows × the automatic rank
};

// Tolerances on an eigenpair's residual, over its value.
static const double LOOSEST_TOLERANCE = 1e-3;
static const double FLOAT_TOLERANCE = 1e-4; // the tightest that floats can meet
// At those tolerances a pair in the noise bulk, where one vector is as good as the next, need only meet the bulk's. The
// allowance fades out over this share above the noise level.
static const double BULK_MARGIN = 0.25;

// An eigenvalue under this many roundings of the largest counts as 0.
static const double ZERO_ROUNDINGS = 64;
static const double ZERO_SHARE = 1e-12;
// Eigenvalues this close, in proportion, are equal but for rounding.
static const double TIE = 1e-5;
// The noise level is known no better than this.
static const double NOISE_ERROR = 3e-3;
// A step multiplies the weight of an eigenvalue that is a tenth above the bulk by e to this power.
static const double EMERGENCE_RATE = 1.25;

static const double NOISE_PROGRESS = 0.1;

static double eigen_tolerance(const SimilarityParams *params) {
    return fmax(fmin(params->tolerance, LOOSEST_TOLERANCE), ZERO_ROUNDINGS * DBL_EPSILON);
}

double spectrum_zero(double largest, bool single) {
    return largest * fmax(ZERO_SHARE, ZERO_ROUNDINGS * panel_epsilon(single));
}

bool spectrum_is_rough(size_t rows, const SimilarityParams *params) {
    return params->tolerance >= FLOAT_TOLERANCE && rows > FEW_ROWS;
}

// A search of so many rows starts from few groups, which fewer columns tell apart.
static size_t most_automatic_rank(size_t rows) {
    size_t affordable = MOST_FACTORS / MAX(rows, 1) / NARROW_BLOCK * NARROW_BLOCK;
    return MIN(MAX(affordable, SIMILARITY_MAX_AUTOMATIC_RANK / 2), SIMILARITY_MAX_AUTOMATIC_RANK);
}

// Raw weights may span more than a float does.
static LanczosShape lanczos_shape(size_t rows, const SimilarityParams *params) {
    size_t most = MAX(1, MIN(rows, params->rank ? params->rank : most_automatic_rank(rows)));
    return (LanczosShape){
        .rows = rows,
        .width = most <= SIMILARITY_MAX_AUTOMATIC_RANK ? NARROW_BLOCK : WIDE_BLOCK,
        .most_wanted = most,
        .single = params->normalize && spectrum_is_rough(rows, params),
    };
}

typedef struct {
    Lanczos lanczos;
    LanczosShape shape;
    const SimilarityParams *params;
    Noise noise;
    double tolerance;
    size_t probes;
    // As of the latest step:
    double level, zero;
    size_t rank;
} Search;

static bool tied(const double *values, size_t first, size_t other, double share) {
    return values[first] - values[other] <= share * values[first];
}

static bool above_noise(const Search *s, size_t pair) {
    return s->lanczos.values[pair] > s->level * (1 + NOISE_ERROR);
}

static size_t automatic_rank(const Search *s, size_t most) {
    const double *values = s->lanczos.values;
    size_t rank = MIN(LEAST_AUTOMATIC_RANK, most);
    while (rank < most && above_noise(s, rank)) {
        rank++;
    }
    // Cutting through a small set of equal values would set apart vertices that a symmetry makes alike.
    size_t end = rank;
    while (end < most && tied(values, rank - 1, end, TIE)) {
        end++;
    }
    return end < NARROW_BLOCK ? end : rank;
}

static void choose_rank(Search *s) {
    const Lanczos *l = &s->lanczos;
    s->level = noise_level(s->noise, l->values[0]);
    s->zero = spectrum_zero(l->values[0], s->shape.single);
    size_t nonzero = 1;
    while (nonzero < MIN(l->count, s->shape.most_wanted) && l->values[nonzero] > s->zero) {
        nonzero++;
    }
    s->rank = s->params->rank ? nonzero : automatic_rank(s, nonzero);
}

static double pair_tolerance(const Search *s, double value) {
    if (!spectrum_is_rough(s->shape.rows, s->params)) {
        return s->tolerance;
    }
    double clearance = fmin(fmax((value - s->level) / (BULK_MARGIN * s->level), 0), 1);
    return s->tolerance * pow(SPECTRUM_BULK_TOLERANCE / LOOSEST_TOLERANCE, 1 - clearance);
}

// The largest residual over what it may be. While the rank could still grow, the next pair has to settle too.
static double worst_residual(const Search *s) {
    const Lanczos *l = &s->lanczos;
    double worst = 0, rounding = ZERO_ROUNDINGS * DBL_EPSILON * l->values[0];
    for (size_t i = 0; i < MIN(s->rank + 1, MIN(l->count, s->shape.most_wanted)); i++) {
        double tolerance = i < s->rank ? pair_tolerance(s, l->values[i]) : SPECTRUM_BULK_TOLERANCE;
        worst = fmax(worst, l->residuals[i] / fmax(tolerance * fmax(l->values[i], s->zero), rounding));
    }
    return worst;
}

// Whether some value has as many copies as the probes so far could find, and another copy would enter X₁.
static bool may_miss_copies(const Search *s) {
    const Lanczos *l = &s->lanczos;
    for (size_t first = 0; first < s->rank && (s->params->rank || above_noise(s, first)); first++) {
        size_t end = first;
        double error = s->tolerance + ZERO_ROUNDINGS * panel_epsilon(s->shape.single) * l->values[0] / l->values[first];
        while (end < s->rank && tied(l->values, first, end, 2 * error)) {
            end++;
        }
        if (end < s->shape.most_wanted && end - first >= s->probes * s->shape.width) {
            return true;
        }
    }
    return false;
}

// A random block holds little of any one eigenvector, and one that is barely above the bulk takes steps to show. That
// does not matter if X₁ is full of pairs above the noise level, or if nothing is left outside the basis.
static bool may_hide_pairs(const Search *s, size_t steps) {
    const Lanczos *l = &s->lanczos;
    bool full = s->rank == s->shape.most_wanted && above_noise(s, s->rank - 1) && s->probes == 1;
    double hiding = log((double)s->shape.rows / (double)s->shape.width) + 2;
    bool more_may_fit = s->rank == l->count && s->rank < s->shape.most_wanted;
    return !l->exhausted && !full && (more_may_fit || EMERGENCE_RATE * (double)steps < hiding);
}

static bool search(Run *run, Search *s, bool *converged) {
    double done = 0;
    bool probe = true;
    for (size_t step = 0, since_probe = 0; step < MAX_STEPS && !*converged; step++) {
        if (probe) {
            since_probe = 0;
            if (!lanczos_probe(run, &s->lanczos, s->rank, random_hash(~s->params->seed, s->probes++))) {
                return false;
            }
        }
        if (!lanczos_step(run, &s->lanczos, s->params->rank ? s->shape.most_wanted : s->rank)) {
            return false;
        }
        choose_rank(s);
        double worst = worst_residual(s);
        bool settled = !may_hide_pairs(s, ++since_probe) && worst <= 1;
        probe = settled && may_miss_copies(s);
        *converged = settled && !probe;
        done = fmax(done, fmin(1 + log(fmax(worst, 1)) / log(s->tolerance), (double)step / (double)(step + 4)));
        run_progress(run, NOISE_PROGRESS + (SPECTRUM_PROGRESS - NOISE_PROGRESS) * done);
    }
    return true;
}

static void keep_pairs(Scratch *kept, Search *s, Spectrum *out) {
    out->noise_level = s->level;
    out->count = (uint32_t)MIN(s->rank + SPARE_VALUES, MIN(s->lanczos.count, s->shape.rows));
    out->values = scratch_alloc(kept, out->count, sizeof(double));
    out->first = panel_new(kept, s->shape.rows, s->rank, s->shape.single);
    for (size_t i = 0; run_ok(kept->run) && i < out->count; i++) {
        out->values[i] = s->lanczos.values[i] > s->zero ? s->lanczos.values[i] : 0;
    }
    lanczos_factor(kept->run, &s->lanczos, out->first);
}

static void find_pairs(Scratch *kept, const Operator *op, const SimilarityParams *params, Spectrum *out) {
    Run *run = kept->run;
    Scratch scratch = {.run = run};
    Search s = {.shape = lanczos_shape(op->rows, params), .params = params, .tolerance = eigen_tolerance(params)};
    noise_measure(run, op, params->seed, &s.noise);
    OperatorWork work = operator_work(&scratch, op, s.shape.width, s.shape.single, true);
    if (!lanczos_init(run, (LinearMap){operator_apply_s1, &work}, s.shape, &s.lanczos) ||
        !search(run, &s, &out->converged)) {
        s.rank = s.shape.most_wanted; // for a rehearsal
    }
    scratch_free(&scratch);
    keep_pairs(kept, &s, out);
    lanczos_free(&s.lanczos);
}

// A + Aᵀ has no negative entry, so its top eigenvector has none, and is usually close to S₁'s.
double spectrum_estimate_radius(Run *run, const Operator *op, const SimilarityParams *params, Panel guess,
                                double square) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t rows = op->rows;
    OperatorWork work = operator_work(&scratch, op, 1, false, false);
    Panel start = panel_new(&scratch, rows, 1, false);
    for (size_t row = 0; row < rows && run_ok(run); row++) {
        double everywhere = sqrt(square / (double)rows) / 2;
        panel_doubles(start).data[row] = fabs(panel_at(guess, row * guess.columns)) + everywhere;
    }
    LargestLimits limits = {MAX_RADIUS_STEPS, eigen_tolerance(params)};
    Largest largest = {0};
    return lanczos_largest(run, (LinearMap){operator_apply_sum, &work}, start, limits, &largest) ? largest.value : 1;
}

bool spectrum_compute(Scratch *scratch, const Operator *op, const SimilarityParams *params, Spectrum *out) {
    *out = (Spectrum){0};
    find_pairs(scratch, op, params, out);
    double top = run_ok(scratch->run) ? out->values[0] : 1;
    // ρ² ≥ λ₁(S₁) = ‖Γ‖, so with this floor the similarity exists even where the estimate is low.
    out->radius = op->symmetric ? sqrt(2 * top)
                                : fmax(spectrum_estimate_radius(scratch->run, op, params, out->first, top), sqrt(top));
    return run_ok(scratch->run);
}
