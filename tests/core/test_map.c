#include "core/base/random.h"
#include "core/gne/map/pack.h"
#include "tests/support/specimen.h"

static Map draw(Run *run, const Specimen *specimen) {
    Map map;
    require_ok(run, map_compute(run, &specimen->ordered, &specimen->tree, 0, NULL, &map));
    return map;
}

static void every_shape_gives_nested_discs_on_any_thread_count(void **state) {
    for (SpecimenKind kind = 0; kind < SPECIMEN_COUNT; kind++) {
        Specimen specimen;
        specimen_init(*state, kind, &specimen);
        specimen_grow(*state, &specimen);
        size_t communities = specimen.tree.community_count;
        Run *threaded = test_run_new(4);
        Map one = draw(*state, &specimen);
        Map four = draw(threaded, &specimen);
        check_map(specimen.view, one.discs, one.points);
        assert_memory_equal(one.discs, four.discs, communities * sizeof(Disc));
        assert_memory_equal(one.points, four.points, specimen.view.vertices * 2 * sizeof(double));
        Run dry = rehearsal_of(threaded);
        map_rehearse(&dry, specimen.shape.vertices, communities);
        require(threaded->budget->peak <= rehearsal_peak(&dry));
        map_free(&one);
        map_free(&four);
        test_run_free(threaded);
        specimen_free(&specimen);
    }
}

static void check_pack(Pack pack, double radius, double least_density) {
    double area = 0;
    for (uint32_t i = 0; i < pack.count; i++) {
        area += pack.radii[i] * pack.radii[i];
        require(point_length(pack.centers[i]) + pack.radii[i] <= radius * (1 + 1e-8));
        for (uint32_t j = 0; j < i; j++) {
            require(point_distance(pack.centers[i], pack.centers[j]) >= (pack.radii[i] + pack.radii[j]) * (1 - 1e-8));
        }
    }
    require(area > least_density * radius * radius);
}

static void discs_of_any_sizes_and_ties_pack_closely(void **state) {
    enum { MOST = 80 };
    for (uint64_t trial = 0; trial < 300; trial++) {
        Random random = random_stream(2, trial);
        double radii[MOST];
        Point centers[MOST];
        Attraction attraction[MOST] = {0};
        Pack pack = {3 + random_below(&random, MOST - 2), radii, attraction, centers};
        for (uint32_t i = 0; i < pack.count; i++) {
            radii[i] = pow(10, (double)(trial % 4) * random_uniform(&random));
            attraction[i].ties[0] = (Tie){(i + 1 + random_below(&random, pack.count - 1)) % pack.count, 1};
        }
        require(pack_rings(*state, pack));
        check_pack(pack, pack_enclose(pack), 0.2);
        require(pack_chain(*state, pack));
        double radius = pack_enclose(pack);
        check_pack(pack, radius, 0.35);
        check_pack(pack, pack_relax(*state, pack, radius), 0.35);
    }
}

// On a lattice, edges between top-level communities would be a whole community long if their insides ignored each
// other.
static void tied_communities_lie_close_across_parents(void **state) {
    enum { SIDE = 50 };
    Arc arcs[2 * SIDE * (SIDE - 1)];
    size_t count = 0;
    for (uint32_t line = 0; line < SIDE; line++) {
        for (uint32_t step = 0; step + 1 < SIDE; step++) {
            arcs[count++] = (Arc){line * SIDE + step, line * SIDE + step + 1};
            arcs[count++] = (Arc){step * SIDE + line, (step + 1) * SIDE + line};
        }
    }
    Specimen specimen;
    specimen_adopt(*state, test_graph(*state, SIDE * SIDE, arcs, NULL, count, DIRECTION_UNDIRECTED), &specimen);
    specimen_grow(*state, &specimen);
    Map map = draw(*state, &specimen);
    double between_vertices = 0;
    double between_centers = 0;
    double crossing = 0;
    for (size_t i = 0; i < count; i++) {
        size_t ends[] = {arcs[i].source, arcs[i].target};
        uint32_t tops[2];
        for (int end = 0; end < 2; end++) {
            for (tops[end] = specimen.tree.leaf[ends[end]]; specimen.view.parents[tops[end]] != 0;) {
                tops[end] = specimen.view.parents[tops[end]];
            }
        }
        if (tops[0] != tops[1]) {
            const double *a = map.points + 2 * ends[0];
            const double *b = map.points + 2 * ends[1];
            between_vertices += hypot(a[0] - b[0], a[1] - b[1]);
            between_centers +=
                hypot(map.discs[tops[0]].x - map.discs[tops[1]].x, map.discs[tops[0]].y - map.discs[tops[1]].y);
            crossing++;
        }
    }
    require(between_centers / crossing < 0.6);          // two random points of the unit disc are 0.9 apart
    require(between_vertices < 0.75 * between_centers); // 0.54 to 0.65 over ten seeds; at least 1 if blind
    map_free(&map);
    specimen_free(&specimen);
}

static bool draw_and_free(Run *run, void *context) {
    const Specimen *specimen = context;
    Map map;
    bool ok = map_compute(run, &specimen->ordered, &specimen->tree, 0, NULL, &map);
    map_free(&map);
    return ok;
}

static void each_allocation_may_fail(void **state) {
    static const SpecimenKind TRIED[] = {SPECIMEN_PLANTED, SPECIMEN_MANY_GROUPS};
    for (size_t i = 0; i < COUNT_OF(TRIED); i++) {
        Specimen specimen;
        specimen_init(*state, TRIED[i], &specimen);
        specimen_grow(*state, &specimen);
        check_allocation_failures(draw_and_free, &specimen);
        specimen_free(&specimen);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_gives_nested_discs_on_any_thread_count),
        cmocka_unit_test(discs_of_any_sizes_and_ties_pack_closely),
        cmocka_unit_test(tied_communities_lie_close_across_parents),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, specimen_open_run, specimen_close_run);
}
