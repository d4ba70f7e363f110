// A column of numbers beside the ends is the weight if it clearly is one, is passed over if it clearly is not, and is
// otherwise a question.
#include "core/io/columns/columns.h"

#include "core/base/util.h"

#include <limits.h>

enum { THIRD = 2, MAX_OFFERED = 12, FEWEST_COUNTED = 5, FEWEST_COUNTED_UNNAMED = 20, FEWEST_REPEATS = 8 };

static bool is_end(const ColumnUse *use, size_t c) {
    return c == use->source || c == use->target;
}

static size_t usual_weight(const Survey *survey, const ColumnUse *use) {
    size_t best = NO_COLUMN;
    unsigned best_rank = UINT_MAX;
    for (size_t c = 0; c < survey->width; c++) {
        const Profile *column = &survey->columns[c];
        unsigned rank = weight_rank(column->name);
        rank = c >= THIRD && name_in(column->name, "w n") ? LAST_USUAL_WEIGHT + 1 : rank > LAST_USUAL_WEIGHT ? 0 : rank;
        // What is named "weight" is one whatever it holds, so that its faults are reported.
        if (rank && rank < best_rank && !is_end(use, c) &&
            (column->numbers || (rank == 1 && !(survey->whole && column->blanks == survey->rows)))) {
            best = c;
            best_rank = rank;
        }
    }
    return best;
}

// Row numbers and times say nothing of an edge's strength.
static bool holds_no_weights(const Survey *survey, const ColumnUse *use, size_t c) {
    const Profile *column = &survey->columns[c];
    bool leads = c < MIN(use->source, use->target);
    return (leads && column->rising && (column->counting || !survey->named)) ||
           (column->counting && survey->rows >= (survey->named ? FEWEST_COUNTED : FEWEST_COUNTED_UNNAMED)) ||
           (survey->named && column->name.size == 0 && c == 0) || profile_time_likeness(column) == TIME_SURELY;
}

static bool may_be_weight(const Survey *survey, const ColumnUse *use, size_t c) {
    const Profile *column = &survey->columns[c];
    if (is_end(use, c) || !profile_is_numeric(column)) {
        return false;
    }
    if (column->meaning == MEANS_WEIGHT) {
        return true;
    }
    // A lone column of 0 and 1 may tell edges from non-edges, even as a "label"; among others it is a flag.
    if (column->least == 0 && column->most == 1 && !column->fractions) {
        return survey->width == THIRD + 1 &&
               (column->meaning == MEANS_NOTHING || column->meaning == MEANS_MEASURE || name_in(column->name, "label"));
    }
    // "books" may count what two people share, but "book" and "book_id" name one.
    bool plural = column->meaning == MEANS_VERTEX && lower_case(column->name.data[column->name.size - 1]) == 's';
    bool constant = column->distinct == 1 && (survey->rows > 1 || column->most == 1);
    return (column->meaning == MEANS_NOTHING || column->meaning == MEANS_MEASURE || plural) && !constant &&
           !holds_no_weights(survey, use, c) && !survey_determines(survey, use->source, c, FEWEST_REPEATS) &&
           !survey_determines(survey, use->target, c, FEWEST_REPEATS);
}

static bool follows_unnamed_ends(const Survey *survey, const ColumnUse *use, size_t c) {
    const Profile *column = &survey->columns[c];
    return !survey->named && c == MIN(use->source, use->target) + 2 && c <= THIRD + 1 &&
           (profile_is_numeric(column) || (column->numbers && survey->rows <= 2)) &&
           (use->weights_declared || !holds_no_weights(survey, use, c));
}

static bool ask(Reader *reader, const Survey *survey, const ColumnUse *use) {
    size_t offered = 0, first = 0;
    for (int named = 1; named >= 0; named--) {
        for (size_t c = 0; c < survey->width && offered < MAX_OFFERED; c++) {
            if ((survey->columns[c].meaning == MEANS_WEIGHT) == named && may_be_weight(survey, use, c)) {
                first = offered++ ? first : c;
                input_offer(reader->input, json_pack("{so}", "weight", column_option(survey, c)),
                            "The weights are in %s", column_title(survey->columns[c].name, c).text);
            }
        }
    }
    offer_no_weights(reader);
    json_t *option = column_option(survey, first);
    run_record(reader->run, ERROR_AMBIGUOUS, use->line,
               "'%s'%s may hold the weights of the edges%s; name the column, as in weight=%s, or say weight=none",
               column_title(survey->columns[first].name, first).text, offered > 1 ? " or another column" : "",
               offered == 1 && survey->columns[first].numbers < survey->rows && !use->gaps_allowed
                   ? ", but some of its cells are blank or no numbers"
                   : "",
               option ? json_string_value(option) : "");
    json_decref(option);
    return false;
}

bool choose_weight(Reader *reader, const Survey *survey, ColumnUse *use) {
    if (reader->unweighted || use->weightless || use->weight != NO_COLUMN) {
        return true;
    }
    size_t next = MAX(use->source, use->target) + 1;
    if (next < survey->width && follows_unnamed_ends(survey, use, next)) {
        use->weight = next;
        use->weight_by_position = !use->weights_declared;
        return true;
    }
    use->weight = usual_weight(survey, use);
    if (use->weight != NO_COLUMN) {
        return true;
    }
    size_t possible = 0, named = 0, last_named = 0;
    for (size_t c = 0; c < survey->width; c++) {
        if (may_be_weight(survey, use, c)) {
            possible++;
            named += survey->columns[c].meaning == MEANS_WEIGHT;
            last_named = survey->columns[c].meaning == MEANS_WEIGHT ? c : last_named;
        }
    }
    if (named == 1 && (use->gaps_allowed || survey->columns[last_named].numbers == survey->rows)) {
        use->weight = last_named;
        return true;
    }
    return possible == 0 || ask(reader, survey, use);
}
