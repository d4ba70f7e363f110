#include "core/base/util.h"
#include "core/io/read.h"

typedef struct {
    const char *name;
    size_t offset;
    bool is_choice;
} Option;

#define TEXT_OPTION(name) \
    { #name, offsetof(ReadOptions, name), false }
#define CHOICE_OPTION(name) \
    { #name, offsetof(ReadOptions, name), true }

static const Option OPTIONS[] = {
    TEXT_OPTION(member),      TEXT_OPTION(encoding),       TEXT_OPTION(format),     TEXT_OPTION(delimiter),
    CHOICE_OPTION(header),    CHOICE_OPTION(comments),     TEXT_OPTION(source),     TEXT_OPTION(target),
    TEXT_OPTION(weight),      TEXT_OPTION(negative),       CHOICE_OPTION(directed), CHOICE_OPTION(two_mode),
    CHOICE_OPTION(merge_ids), CHOICE_OPTION(names_as_ids), TEXT_OPTION(side),
};

bool read_options_set(ReadOptions *options, const char *name, const char *value) {
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        void *field = (char *)options + option->offset;
        if (strcmp(name, option->name) != 0) {
            continue;
        }
        if (option->is_choice) {
            *(Choice *)field = strcmp(value, "true") == 0 ? CHOICE_YES : CHOICE_NO;
        } else {
            *(const char **)field = value;
        }
        return true;
    }
    return false;
}

json_t *read_options_json(const ReadOptions *options) {
    static const char *const choices[] = {[CHOICE_NO] = "false", [CHOICE_YES] = "true"};
    json_t *given = json_object();
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        const void *field = (const char *)options + option->offset;
        const char *value = option->is_choice ? choices[*(const Choice *)field] : *(const char *const *)field;
        if (value) {
            json_object_set_new(given, option->name, json_string(value));
        }
    }
    return given;
}
