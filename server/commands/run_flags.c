#include "server/commands/run_flags.h"

#include "core/base/util.h"
#include "server/data/read_options.h"
#include "server/types/type.h"

// A parameter has no flag if it names something stored, or if the option of the same name settles it.
static json_t *flags_of(const Field *fields) {
    json_t *flags = json_object();
    for (const Field *field = fields; field->name; field++) {
        Wording flag;
        snprintf(flag.text, sizeof flag.text, "%s", field->name);
        for (char *mark = flag.text; (mark = strchr(mark, '_'));) {
            *mark = '-';
        }
        if (fields == GRAPH_FILE_OPTIONS || (field->kind < FIELD_JOB && !field_find(GRAPH_FILE_OPTIONS, field->name))) {
            json_object_set_new(flags, flag.text, json_string(field->name));
        }
    }
    return flags;
}

json_t *run_flags_list(void) {
    json_t *flags = flags_of(GRAPH_FILE_OPTIONS);
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        json_object_update_new(flags, flags_of((*type)->params));
    }
    return flags;
}

void flag_print(const char *name, const char *value, const char *help, const char *fallback, FILE *out) {
    int width = fprintf(out, "  --%s %s", name, value ? value : "");
    fprintf(out, "%*s%s", MAX(1, 27 - width), "", help);
    fprintf(out, fallback ? " (default: %s)\n" : "\n", fallback);
}

static void print_fields(const Field *fields, FILE *out) {
    json_t *flags = flags_of(fields);
    const char *flag = NULL;
    json_t *name = NULL;
    json_object_foreach(flags, flag, name) {
        const Field *field = field_find(fields, json_string_value(name));
        flag_print(flag, field->list_up_to ? "VALUE,..." : "VALUE", field_describe(field).text, field->fallback, out);
        fprintf(out, "%27s%s\n", "", field->help);
    }
    json_decref(flags);
}

void run_flags_print(FILE *out) {
    print_fields(GRAPH_FILE_OPTIONS, out);
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        fprintf(out, "  With --type %s:\n", (*type)->name);
        print_fields((*type)->params, out);
    }
}
