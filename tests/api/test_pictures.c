// plot.svg and graph.gexf, read with an XML parser and with the daemon's own reader.
#include "tests/support/town.h"

#include <expat.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_PLOT = 3 << 20 };

// The elements in order, each an object of its attributes, its "tag" and its "content".
static void start_element(void *elements, const char *tag, const char **attributes) {
    json_t *element = json_pack("{ss ss}", "tag", tag, "content", "");
    for (; *attributes; attributes += 2) {
        json_object_set_new(element, attributes[0], json_string(attributes[1]));
    }
    json_array_append_new(elements, element);
}

static void add_content(void *elements, const char *text, int size) {
    json_t *last = json_array_get(elements, json_array_size(elements) - 1);
    json_object_set_new(last, "content", json_sprintf("%s%.*s", json_get_string(last, "content"), size, text));
}

static json_t *parse(const Reply *reply) {
    assert_string_equal(reply_header(expect(200, reply), "Content-Security-Policy"), "default-src 'none'; sandbox");
    json_t *elements = json_array();
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, elements);
    XML_SetStartElementHandler(parser, start_element);
    XML_SetCharacterDataHandler(parser, add_content);
    assert_int_equal(XML_Parse(parser, reply->body, (int)reply->size, true), XML_STATUS_OK);
    XML_ParserFree(parser);
    return elements;
}

static bool has(const json_t *element, const char *key, const char *value) {
    return json_has(element, key) && strcmp(json_get_string(element, key), value) == 0;
}

static size_t count_with(const json_t *elements, const char *key, const char *value) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(elements); i++) {
        count += has(json_array_get(elements, i), key, value);
    }
    return count;
}

static double number_in(const json_t *element, const char *key) {
    require(json_has(element, key));
    return strtod(json_get_string(element, key), NULL);
}

// A sound plot, with only plain shapes, and its circles inside the picture. It lasts until the next.
static const json_t *get_plot(Daemon *daemon, const char *graph, const char *type, const char *query) {
    static json_t *elements;
    json_decref(elements);
    const Reply *reply = http_get(daemon, "/v1/graphs/%s/%s/plot.svg?%s", graph, type, query);
    elements = parse(reply);
    assert_string_equal(reply_header(reply, "Content-Type"), "image/svg+xml");
    assert_true(reply->size < LARGEST_PLOT);
    assert_true(!strstr(reply->body, "nan") && !strstr(reply->body, "inf"));
    size_t known = 0;
    for (const char *const *tag = LIST("svg", "title", "g", "rect", "circle", "path", "polygon", "text"); *tag; tag++) {
        known += count_with(elements, "tag", *tag);
    }
    assert_int_equal(known, json_array_size(elements));
    const json_t *svg = json_array_get(elements, 0);
    for (size_t i = 0; i < known; i++) {
        const json_t *shape = json_array_get(elements, i);
        if (has(shape, "tag", "circle")) {
            double x = number_in(shape, "cx"), y = number_in(shape, "cy"), r = number_in(shape, "r");
            assert_true(r > 0 && x >= r && y >= r);
            assert_true(x + r <= number_in(svg, "width") && y + r <= number_in(svg, "height"));
        }
    }
    return elements;
}

static bool shows(const json_t *plot, const char *text) {
    char line[256];
    snprintf(line, sizeof line, "%s\n", text);
    return count_with(plot, "content", line) > 0;
}

// Dots take their colour from their group. Counts those of one colour, or all with NULL.
static size_t count_dots(const json_t *plot, const char *fill) {
    size_t count = 0;
    const json_t *group = NULL;
    for (size_t i = 0; i < json_array_size(plot); i++) {
        const json_t *shape = json_array_get(plot, i);
        group = has(shape, "tag", "g") ? shape : group;
        count += has(shape, "tag", "circle") && !json_has(shape, "fill") && (!fill || has(group, "fill", fill));
    }
    return count;
}

static void run_both(Daemon *daemon, const char *graph) {
    run_job(daemon, graph, "gne", "{\"outputs\":[\"map\"]}");
    run_job(daemon, graph, "roles", "{}");
}

static int set_up(void **state) {
    daemon_setup(state);
    town_upload(*state, "town", true);
    town_upload(*state, "village", false);
    run_both(*state, "town");
    run_both(*state, "village");
    return 0;
}

static void the_galaxy_has_a_dot_for_each_vertex(void **state) {
    const json_t *first = json_array_get(get_items(*state, "/v1/graphs/town/gne/makeup?community=1"), 0);
    const json_t *plot = get_plot(*state, "town", "gne", "");
    assert_int_equal(count_dots(plot, NULL), TOWN_VERTICES);
    assert_int_equal(count_dots(plot, "#332288"), json_get_integer(first, "size"));
    assert_int_equal(count_dots(get_plot(*state, "town", "gne", "community=1"), NULL), json_get_integer(first, "size"));
    const json_t *hub = json_array_get(json_object_get(first, "hubs"), 0);
    assert_true(shows(get_plot(*state, "town", "gne", "community=1&label=name"), json_get_string(hub, "label")));
}

static void an_attribute_colours_the_dots(void **state) {
    const json_t *root = json_array_get(get_items(*state, "/v1/graphs/town/gne/makeup?community=0"), 0);
    const json_t *trade = json_object_get(json_object_get(root, "attributes"), "trade");
    const json_t *commonest = json_array_get(json_object_get(trade, "top"), 0);
    const json_t *plot = get_plot(*state, "town", "gne", "label=trade");
    assert_int_equal(count_dots(plot, "#332288"), json_get_integer(commonest, "count"));
    assert_int_equal(count_dots(plot, "#d6d6d6"), json_get_integer(trade, "missing"));
    assert_true(shows(plot, "trade") && shows(plot, "no value") && shows(plot, json_get_string(commonest, "value")));
    plot = get_plot(*state, "town", "gne", "label=height");
    assert_in_range(count_dots(plot, "#440154"), TOWN_VERTICES / 8, TOWN_VERTICES / 6); // the lowest of six ranges
    assert_true(shows(get_plot(*state, "town", "roles", "label=trade"), "no value"));
}

static void the_role_graph_has_an_arrow_for_each_present_link(void **state) {
    generate(*state, "cycle", "{\"model\":\"roles\",\"roles\":5,\"vertices\":600}");
    run_job(*state, "cycle", "roles", "{\"roles\":5}");
    const json_t *plot = get_plot(*state, "cycle", "roles", "");
    assert_int_equal(count_with(plot, "tag", "polygon"), 5);
    assert_true(shows(plot, "(a) 5 roles") && shows(plot, "Share of pairs linked"));
    assert_true(shows(get_plot(*state, "cycle", "roles", "count=2"), "(a) 2 roles"));
    assert_int_equal(count_with(get_plot(*state, "village", "roles", ""), "tag", "polygon"), 0);
}

static void any_shape_of_graph_has_a_plot(void **state) {
    const char *const files[] = {"a b\n", "a a\n", "a b\nb c\n", "*Vertices 1\n*Arcs\n1 1\n",
                                 "*Vertices 40\n*Arcs\n1 2\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        upload(*state, "odd?directed=true", files[i]);
        run_both(*state, "odd");
        for (const char *const *type = LIST("gne", "roles"); *type; type++) {
            get_plot(*state, "odd", *type, "");
            json_decref(parse(http_get(*state, "/v1/graphs/odd/%s/graph.gexf", *type)));
        }
        expect(204, http_delete(*state, "/v1/graphs/odd?cascade=true"));
    }
    generate(*state, "dust", "{\"model\":\"hierarchical\",\"vertices\":70000,\"degree\":0.05}");
    run_job(*state, "dust", "gne", "{\"outputs\":[\"map\"]}");
    assert_in_range(count_dots(get_plot(*state, "dust", "gne", "label=level2"), NULL), 10000, 60000);
    const json_t *dust = get_plot(*state, "dust", "gne", "");
    assert_true(shows(dust, "Some grey discs only gather unlinked parts."));
    assert_true(count_dots(dust, "#9a9a9a") > count_dots(dust, NULL) / 2);
    run_job(*state, "town", "roles", "{\"roles\":40}");
    assert_true(shows(get_plot(*state, "town", "roles", "label=height"), "(a) The 24 largest of 40 roles"));
    run_job(*state, "town", "roles", "{}");
}

// Uploads a result's GEXF as the graph "copy", which must equal the original. Returns the copy's vertices.
static const json_t *upload_again(Daemon *daemon, const char *graph, const char *type) {
    http_delete(daemon, "/v1/graphs/copy");
    const json_t *copy =
        upload(daemon, "copy", expect(200, http_get(daemon, "/v1/graphs/%s/%s/graph.gexf", graph, type))->body);
    const json_t *original = get_json(daemon, "/v1/graphs/%s", graph);
    for (const char *const *fact = LIST("vertices", "edges", "directed", "weighted", "isolated"); *fact; fact++) {
        assert_true(json_equal(json_object_get(copy, *fact), json_object_get(original, *fact)));
    }
    assert_true(json_equal(get_json(daemon, "/v1/graphs/copy/edges"), get_json(daemon, "/v1/graphs/%s/edges", graph)));
    return get_items(daemon, "/v1/graphs/copy/vertices");
}

static void gexf_reads_back_with_the_results(void **state) {
    for (const char *const *graph = LIST("town", "village"); *graph; graph++) {
        const json_t *vertices = get_items(*state, "/v1/graphs/%s/vertices", *graph);
        const json_t *paths = get_items(*state, "/v1/graphs/%s/gne/membership", *graph);
        const json_t *roles = get_items(*state, "/v1/graphs/%s/roles/roles", *graph);
        const json_t *with_tree = upload_again(*state, *graph, "gne");
        const json_t *with_roles = upload_again(*state, *graph, "roles");
        for (size_t v = 0; v < TOWN_VERTICES; v++) {
            json_t *values = json_object_get(json_array_get(with_tree, v), "attributes");
            const char *name = NULL;
            json_t *value = NULL;
            json_object_foreach(json_object_get(json_array_get(vertices, v), "attributes"), name, value) {
                assert_true(json_equal(json_object_get(values, name), value));
            }
            assert_string_equal(json_get_string(values, "label"), town_value(vertices, v, "name"));
            const json_t *path = json_object_get(json_array_get(paths, v), "path");
            for (size_t level = 0; level < json_array_size(path); level++) {
                char title[32];
                snprintf(title, sizeof title, "level%zu", level + 1);
                assert_int_equal(number_in(values, title), json_integer_value(json_array_get(path, level)));
            }
            values = json_object_get(json_array_get(with_roles, v), "attributes");
            assert_int_equal(number_in(values, "role"), json_get_integer(json_array_get(roles, v), "role"));
            assert_near(number_in(values, "confidence"), json_get_number(json_array_get(roles, v), "confidence"), 0);
        }
    }
}

static void gexf_places_the_vertices_as_the_map_does(void **state) {
    const json_t *points = get_items(*state, "/v1/graphs/town/gne/map");
    json_t *elements = parse(http_get(*state, "/v1/graphs/town/gne/graph.gexf"));
    size_t vertex = 0;
    double scale = 0;
    for (size_t i = 0; i < json_array_size(elements); i++) {
        const json_t *element = json_array_get(elements, i);
        if (has(element, "tag", "viz:position")) {
            const json_t *point = json_object_get(json_array_get(points, vertex++), "vector");
            double x = json_number_value(json_array_get(point, 0)), y = json_number_value(json_array_get(point, 1));
            scale = scale > 0 ? scale : hypot(number_in(element, "x"), number_in(element, "y")) / hypot(x, y);
            assert_near(number_in(element, "x") / scale, x, 1e-5);
            assert_near(number_in(element, "y") / scale, y, 1e-5);
        }
        assert_true(!has(element, "title", "height") || has(element, "type", "double"));
        assert_true(!has(element, "title", "trade") || has(element, "type", "string"));
    }
    assert_int_equal(vertex, TOWN_VERTICES);
    assert_int_equal(count_with(elements, "tag", "viz:color"), TOWN_VERTICES);
    assert_int_equal(count_with(elements, "tag", "viz:size"), TOWN_VERTICES);
    json_decref(elements);
}

static void a_job_without_a_map_has_no_plot(void **state) {
    upload(*state, "unmapped", "a b\nb a\nb c\n");
    long id = run_job(*state, "unmapped", "gne", "{\"outputs\":[\"features\"]}");
    const json_t *links = json_object_get(get_json(*state, "/v1/jobs/%ld", id), "links");
    assert_true(!json_has(links, "plot.svg") && json_has(links, "graph.gexf") && json_has(links, "ties"));
    expect_problem(404, "not_found", "\"outputs\" has \"map\"", http_get(*state, "/v1/jobs/%ld/plot.svg", id));
    json_t *elements = parse(http_get(*state, "/v1/jobs/%ld/graph.gexf", id));
    assert_int_equal(count_with(elements, "tag", "viz:position"), 0);
    assert_int_equal(count_with(elements, "defaultedgetype", "directed"), 1);
    assert_int_equal(count_with(elements, "tag", "edge"), 3);
    json_decref(elements);
    expect_problem(422, "invalid_parameter", "roles job", http_get(*state, "/v1/graphs/town/gne/plot.svg?count=2"));
    expect_problem(422, "invalid_parameter", "no attribute",
                   http_get(*state, "/v1/graphs/town/roles/plot.svg?label=x"));
}

static void users_text_stays_text(void **state) {
    upload(*state, "markup",
           "{\"directed\":true,\"nodes\":[{\"id\":\"<script>1\",\"<i>\":\"]]>&amp;\",\"role\":\"007\",\"Label\":\"x\"},"
           "{\"id\":\"\\\"'&\\t\\n\\r%s\",\"<i>\":\"]]>&amp;\",\"role\":\"7\",\"Label\":\"x\"}],"
           "\"links\":[{\"source\":\"<script>1\",\"target\":\"\\\"'&\\t\\n\\r%s\"}]}");
    run_both(*state, "markup");
    for (const char *const *type = LIST("gne", "roles"); *type; type++) {
        const json_t *plot = get_plot(*state, "markup", *type, "label=%3Ci%3E");
        assert_true(shows(plot, "<i>") && shows(plot, "]]>&amp;") && shows(plot, "<script>1"));
    }
    const json_t *vertices = upload_again(*state, "markup", "roles");
    assert_string_equal(town_value(vertices, 1, "<i>"), "]]>&amp;");
    assert_string_equal(town_value(vertices, 1, "attributes_role"), "007");
    assert_string_equal(town_value(vertices, 1, "attributes_Label"), "x");
    json_t *elements = parse(http_get(*state, "/v1/graphs/markup/roles/graph.gexf"));
    assert_int_equal(count_with(elements, "type", "string"), 3);
    json_decref(elements);
}

static void what_xml_cannot_hold_becomes_a_symbol(void **state) {
    upload(*state, "control?directed=true", "[[\"a\\u0001\",\"b\\u001b\\uffff\"]]");
    run_both(*state, "control");
    assert_true(shows(get_plot(*state, "control", "gne", ""), "a␁"));
    assert_true(shows(get_plot(*state, "control", "roles", ""), "b␛\uFFFD"));
    json_t *elements = parse(http_get(*state, "/v1/graphs/control/gne/graph.gexf"));
    assert_int_equal(count_with(elements, "source", "a␁"), 1);
    json_decref(elements);
    upload(*state, "twins", "[[\"a\\u0001\",\"a␁\"]]");
    run_job(*state, "twins", "gne", "{}");
    expect_problem(422, "invalid_parameter", "another vertex's", http_get(*state, "/v1/graphs/twins/gne/graph.gexf"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_galaxy_has_a_dot_for_each_vertex),
        cmocka_unit_test(an_attribute_colours_the_dots),
        cmocka_unit_test(the_role_graph_has_an_arrow_for_each_present_link),
        cmocka_unit_test(any_shape_of_graph_has_a_plot),
        cmocka_unit_test(gexf_reads_back_with_the_results),
        cmocka_unit_test(gexf_places_the_vertices_as_the_map_does),
        cmocka_unit_test(a_job_without_a_map_has_no_plot),
        cmocka_unit_test(users_text_stays_text),
        cmocka_unit_test(what_xml_cannot_hold_becomes_a_symbol),
    };
    return cmocka_run_group_tests(tests, set_up, daemon_teardown);
}
