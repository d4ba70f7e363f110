#include "server/pictures/plot.h"

void plot_list_names(const Plot *plot, Members listed, Lettering lettering, Buffer *line) {
    for (uint32_t i = 0; i < listed.count; i++) {
        size_t before = line->size;
        Text name = vertex_name(&plot->graph.ids, plot->names, listed.vertices[i]);
        buffer_append_text(line, i ? ", " : "");
        buffer_append(line, name.data, name.size);
        if (i > 0 && svg_overflows((Text){line->data, line->size}, lettering)) {
            line->size = before;
            return;
        }
    }
}
