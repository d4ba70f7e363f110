#include "server/results/figures.h"

#include "server/data/graph_bundle.h"
#include "server/results/derived.h"

// The label colours the vertices, or names them if its values are names.
bool figure_start_plot(Subject *subject, Members shown, Plot *out) {
    *out = (Plot){&subject->table->scratch, .degrees = derived_degrees(subject), .out = subject->text};
    const char *label = json_get_string(subject->query, "label");
    const Categories *chosen = label ? derived_categories(subject, label) : NULL;
    if (!run_ok(subject->run) || !graph_load(subject->graph, &out->graph) ||
        (chosen && !coloring_choose(out->scratch, chosen, shown, &out->coloring))) {
        return false;
    }
    out->names = chosen && !out->coloring ? chosen : derived_names(subject);
    return run_ok(subject->run);
}

bool figure_make_gexf(Subject *subject, GexfResult result) {
    GexfSource source = {subject->graph, derived_label(subject), derived_degrees(subject), .result = result};
    subject->produce = gexf_produce;
    subject->producer =
        subject_load_attributes(subject, &source.attributes) ? gexf_start(subject->table, &source) : NULL;
    return subject->producer != NULL;
}
