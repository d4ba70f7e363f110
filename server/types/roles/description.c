// A role's profile as one sentence.
#include "server/types/roles/parts.h"

#include <math.h>

enum { MOST_PARTNERS = 3 };
static const double ENOUGH = 0.75; // of the weight: no more partners are named past it

double role_share(const RoleGraph *graph, size_t role, size_t partner, bool inward) {
    return inward ? graph->links[partner * graph->count + role].share_in
                  : graph->links[role * graph->count + partner].share_out;
}

// Returns how many partners are worth naming, and lists them, largest first.
static size_t main_partners(const RoleGraph *graph, uint32_t role, bool inward, uint32_t partners[MOST_PARTNERS]) {
    double named = 0;
    size_t count = 0;
    for (; count < MOST_PARTNERS && named < ENOUGH; count++) {
        double most = 0;
        for (uint32_t other = 0; other < graph->count; other++) {
            bool taken = false;
            for (size_t earlier = 0; earlier < count; earlier++) {
                taken |= partners[earlier] == other;
            }
            if (!taken && role_share(graph, role, other, inward) > most) {
                most = role_share(graph, role, other, inward);
                partners[count] = other;
            }
        }
        if (most == 0) {
            break;
        }
        named += most;
    }
    return count;
}

// Such as "4.2 edges out (60% of the weight to role 2, 31% to each other)".
static void describe_edges(Buffer *text, const RoleGraph *graph, uint32_t role, bool inward, const char *way) {
    double degree = inward ? graph->roles[role].degree_in : graph->roles[role].degree_out;
    if (degree == 0) {
        buffer_printf(text, "no edges%s", way);
        return;
    }
    int decimals = (int)fmax(1 - floor(log10(degree)), 0); // for two digits
    double scale = pow(10, decimals), rounded = round(degree * scale) / scale;
    buffer_printf(text, "%.10g edge%s%s", rounded, rounded == 1 ? "" : "s", way);
    uint32_t partners[MOST_PARTNERS] = {0};
    size_t count = main_partners(graph, role, inward, partners);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(text, "%s%.0f%%%s %s ", i ? ", " : " (", 100 * role_share(graph, role, partners[i], inward),
                      i ? "" : " of the weight", inward ? "from" : "to");
        if (partners[i] == role) {
            buffer_append_text(text, "each other");
        } else {
            buffer_printf(text, "role %u", partners[i]);
        }
    }
    buffer_append_text(text, count ? ")" : "");
}

json_t *role_description(Run *run, const RoleLevel *level, uint32_t role) {
    if (role == level->graph.count) {
        return json_string("Members have no edges.");
    }
    Buffer text = {.run = run};
    bool directed = !level->roles.tree.symmetric;
    buffer_append_text(&text, "Members average ");
    describe_edges(&text, &level->graph, role, false, directed ? " out" : "");
    if (directed) {
        buffer_append_text(&text, " and ");
        describe_edges(&text, &level->graph, role, true, " in");
    }
    json_t *sentence = buffer_append_byte(&text, '.') ? json_stringn(text.data, text.size) : NULL;
    buffer_free(&text);
    return sentence;
}
