#include "core/io/columns/columns.h"

#include <stdio.h>

Excerpt column_title(Text name, size_t column) {
    Excerpt title = excerpt(name);
    if (name.size == 0) {
        snprintf(title.text, sizeof title.text, "column %zu", column + 1);
    }
    return title;
}

json_t *column_option(const Survey *survey, size_t column) {
    Text name = survey->columns[column].name;
    bool usable = name.size && text_is(name, excerpt(name).text) && !word_in(name, "none");
    for (size_t other = 0; usable && other < column; other++) {
        usable = !words_equal(name, survey->columns[other].name);
    }
    return usable ? json_stringn(name.data, name.size) : json_sprintf("%zu", column + 1);
}
