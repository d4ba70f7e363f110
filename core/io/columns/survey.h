// What the columns of a table hold, as far as its first rows show.
#pragma once

#include "core/base/memory.h"
#include "core/io/columns/names.h"

#define NO_COLUMN SIZE_MAX

typedef struct {
    Text name; // empty if it has none
    Meaning meaning;
    size_t blanks, numbers, texts;
    size_t fractions;    // among the numbers
    size_t dates, flags; // among the texts: 2024-01-31 or 08:15; true or no
    size_t distinct;
    size_t runs; // of equal values; as many as `distinct` if the table is sorted by this column
    double least, most;
    bool counting;   // each number is one more than the last
    bool rising;     // no number is less than the last
    uint32_t *codes; // of each row's value; equal values have one code in all columns
} Profile;

typedef struct {
    Scratch scratch;
    size_t rows, width;
    bool named; // the table has a header
    bool whole; // these are all its rows; for the caller to set
    Profile *columns;
    uint32_t *marks; // a 0 for each code
} Survey;

typedef Text SurveyCell(const void *table, size_t row, size_t column);

// `names` is NULL or has `width` of them. The caller frees `out` even on failure.
bool survey_take(Run *run, const Text *names, size_t width, size_t rows, SurveyCell *cell, const void *table,
                 Survey *out);
void survey_free(Survey *survey);

// How many distinct values two columns have in common.
size_t survey_shared(const Survey *survey, size_t left, size_t right);

// Whether rows with one value in `key` have one value in `other`, and at least `repeats` rows bear that out.
bool survey_determines(const Survey *survey, size_t key, size_t other, size_t repeats);

static inline bool profile_is_numeric(const Profile *column) {
    return column->numbers > column->texts;
}

typedef enum { TIME_NONE, TIME_PERHAPS, TIME_SURELY } TimeLikeness;

// Whether whole numbers in this range may be years, dates such as 20240131, or Unix times.
TimeLikeness range_time_likeness(double least, double most, size_t count);
TimeLikeness profile_time_likeness(const Profile *column);
