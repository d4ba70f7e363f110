// Results for other people and programs to look at.
#include "server/api/handlers.h"

#include "server/api/derived.h"
#include "server/data/graph_bundle.h"
#include "server/pictures/gexf.h"
#include "server/pictures/plot.h"
#include "server/tables/gne_tables.h"

// A browser that opens one of these directly treats it as a document of the daemon's origin.
static void forbid_scripts(Request *request) {
    respond_header(request, "Content-Security-Policy", "default-src 'none'; sandbox");
}

// ?label= colours the members, or names them if its values are names.
static bool apply_label(Request *request, const Subject *subject, Members members, Plot *plot) {
    const json_t *attributes = subject_attributes(request, subject);
    const char *label = request_query(request, "label");
    const Categories *chosen = label ? derived_categories(request, attributes, label) : NULL;
    if (!run_ok(&request->run) || (chosen && !coloring_choose(plot->scratch, chosen, members, &plot->coloring))) {
        return false;
    }
    plot->names = chosen && !plot->coloring ? chosen : derived_names(request, attributes);
    return run_ok(&request->run);
}

static bool draw_galaxy(Request *request, const Subject *subject, Plot *plot) {
    const Hierarchy *tree = table_hierarchy(request_table(request), subject->result);
    uint32_t community = 0;
    Map map;
    return tree && subject_only_for(request, subject, &ROLES_JOB, "count") && result_map(subject->result, &map) &&
           subject_community(request, tree, "community", &community) &&
           apply_label(request, subject, community_members(tree, community), plot) &&
           plot_galaxy(plot, tree, &map, community);
}

static bool draw_roles(Request *request, const Subject *subject, Plot *plot) {
    const RoleLevel *level = subject_level_of(request, subject->result);
    const Members *roles = level ? derived_role_members(request, subject, level) : NULL;
    return roles && subject_only_for(request, subject, &GNE_JOB, "community") &&
           apply_label(request, subject, (Members){roles[0].vertices, subject->ids.names.count}, plot) &&
           plot_roles(plot, level, roles);
}

bool get_plot(Request *request) {
    Subject subject;
    Buffer out = {.run = &request->run};
    Plot plot = {&request_table(request)->scratch, .out = &out};
    forbid_scripts(request);
    plot.degrees = subject_result(request, &subject) ? derived_degrees(request, &subject) : NULL;
    bool ok = plot.degrees && graph_load(subject.graph, &plot.graph) &&
              (subject.type == &GNE_JOB ? draw_galaxy : draw_roles)(request, &subject, &plot) &&
              respond_bytes(request, "image/svg+xml", out.data, out.size);
    buffer_free(&out);
    return ok;
}

static bool load_result(Request *request, const Subject *subject, GexfSource *source) {
    if (subject->type == &ROLES_JOB) {
        source->level = subject_level_of(request, subject->result);
        return source->level != NULL;
    }
    Map *map = bundle_find(subject->result, "points") ? request_alloc(request, sizeof *map, NULL) : NULL;
    source->tree = table_hierarchy(request_table(request), subject->result);
    source->map = map;
    return run_ok(&request->run) && subject_only_for(request, subject, &ROLES_JOB, "count") &&
           (!map || result_map(subject->result, map));
}

bool get_gexf(Request *request) {
    Subject subject;
    GexfSource source = {0};
    forbid_scripts(request);
    if (!subject_result(request, &subject) || !load_result(request, &subject, &source)) {
        return false;
    }
    const json_t *attributes = subject_attributes(request, &subject);
    source.graph = subject.graph;
    source.degrees = derived_degrees(request, &subject);
    source.names = derived_label(request, attributes);
    Gexf *gexf = subject_load_attributes(request, attributes, &source.attributes)
                     ? gexf_start(request_table(request), &source)
                     : NULL;
    return gexf && respond_stream(request, "application/gexf+xml", gexf_produce, gexf, NULL);
}
