#include "server/commands/run_flags.h"

#include "core/base/util.h"
#include "server/data/read_options.h"
#include "server/types/type.h"

static Wording flag_of(const Field *fields, const char *name) {
    Wording flag;
    name = strcmp(name, "attributes") == 0 ? "use" : name; // --attributes is the file that has them
    if (fields != GRAPH_FILE_OPTIONS && strcmp(name, "target") == 0) {
        name = TARGET_FLAG;
    }
    snprintf(flag.text, sizeof flag.text, "%s%s", fields == ATTRIBUTE_FILE_OPTIONS ? TABLE_FLAG_PREFIX : "", name);
    for (char *mark = flag.text; (mark = strchr(mark, '_'));) {
        *mark = '-';
    }
    return flag;
}

// A parameter has no flag if it names something stored, or if the option of the same name settles it.
static json_t *flags_of(const Field *fields) {
    json_t *flags = json_object();
    bool of_file = fields == GRAPH_FILE_OPTIONS || fields == ATTRIBUTE_FILE_OPTIONS;
    for (const Field *field = fields; field->name; field++) {
        if (of_file ||
            (field->kind < FIELD_JOB && !field_find(GRAPH_FILE_OPTIONS, flag_of(fields, field->name).text))) {
            json_object_set_new(flags, flag_of(fields, field->name).text, json_string(field->name));
        }
    }
    return flags;
}

json_t *run_flags_list(void) {
    json_t *flags = flags_of(GRAPH_FILE_OPTIONS);
    json_object_update_new(flags, flags_of(ATTRIBUTE_FILE_OPTIONS));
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
    json_auto_t *flags = flags_of(fields);
    for (JsonMember flag = {0}; json_next_member(flags, &flag);) {
        const Field *field = field_find(fields, json_string_value(flag.value));
        flag_print(flag.name, field->list_up_to ? "VALUE,..." : "VALUE", field_describe(field).text, field->fallback,
                   out);
        fprintf(out, "%27s%s\n", "", field->help);
    }
}

void run_flags_print(FILE *out) {
    print_fields(GRAPH_FILE_OPTIONS, out);
    fprintf(out, "  With --attributes:\n");
    print_fields(ATTRIBUTE_FILE_OPTIONS, out);
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        fprintf(out, "  With --type %s:\n", (*type)->name);
        print_fields((*type)->params, out);
    }
}

// A column's name comes from the file, and must stay one word when it is pasted into a shell.
static void print_word(const char *word, FILE *out) {
    if (word[0] && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:")]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        fprintf(out, *word == '\'' ? "'\\''" : "%c", *word);
    }
    fputc('\'', out);
}

void run_flags_print_choices(const json_t *question, const Field *fields, FILE *out) {
    const json_t *choices = json_object_get(question, "choices");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        const json_t *choice = json_array_get(choices, i);
        fprintf(out, "  %s:\n   ", json_get_string(choice, "label"));
        for (JsonMember option = {0}; json_next_member(json_object_get(choice, "options"), &option);) {
            fprintf(out, " --%s ", flag_of(fields, option.name).text);
            print_word(json_string_value(option.value), out);
        }
        fputc('\n', out);
    }
}
