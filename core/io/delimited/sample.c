#include "core/io/delimited/sample.h"

#include "core/base/util.h"
#include "core/io/columns/names.h"
#include "core/io/words.h"

enum { MAX_ROWS = 1000, MAX_CELLS = 1 << 17, WANTED_BYTES = TEXT_UNIT / 2, WANTED_LINES = 8 };

void sample_free(Sample *sample) {
    row_free(&sample->splitter);
    buffer_free(&sample->rows);
    buffer_free(&sample->cells);
}

// Later rows win ties, since titles come first.
static size_t commonest_width(const Sample *sample) {
    size_t best = 0, best_votes = 0;
    for (size_t row = sample->count; row-- > 0 && best_votes <= row;) {
        size_t width = sample_row(sample, row)->count, votes = 0;
        for (size_t other = 0; width != best && other <= row; other++) {
            votes += sample_row(sample, other)->count == width;
        }
        if (votes > best_votes) {
            best = width;
            best_votes = votes;
        }
    }
    return best;
}

bool sample_split(Sample *sample, const Window *window, Place from, Dialect dialect) {
    Row *row = &sample->splitter;
    row->dialect = dialect;
    scratch_free(&row->copies);
    sample->rows.size = sample->cells.size = sample->count = 0;
    while (sample->count < MAX_ROWS && (sample->cells.size < MAX_CELLS * sizeof(Text) || sample->count < 2) &&
           row_split(row, from.at, window->end)) {
        SampleRow kept = {sample->cells.size / sizeof(Text),  row->count, row->filled, 0, from,
                          {row->next, from.line + row->lines}};
        size_t width = sample->count ? sample_row(sample, sample->count - 1)->count : row->count;
        from = kept.next;
        if (row->filled == 0 || row_is_comment(row, width)) {
            continue;
        }
        for (size_t i = 0; i < row->filled; i++) {
            kept.values += row->cells[i].size > 0;
        }
        if (!buffer_append(&sample->cells, row->cells, row->count * sizeof(Text)) ||
            !buffer_append(&sample->rows, &kept, sizeof kept)) {
            return false;
        }
        sample->count++;
    }
    sample->whole = window->ended && from.at == window->end;
    sample->width = commonest_width(sample);
    return run_ok(sample->run);
}

// Passes the comments, blank lines and Excel's "sep=;" above the data.
static Place pass_comments(Sample *sample, const Window *window, char *hint) {
    Place place = {window->at, window->line};
    sample->tight.at = NULL;
    for (Text rest = window_text(window); rest.size; place = (Place){rest.data, place.line + 1}) {
        Text raw = text_take_line(&rest), line = text_trim(raw);
        if (raw.size == strlen("sep=;") && words_equal((Text){raw.data, strlen("sep=")}, text_of("sep="))) {
            *hint = raw.data[raw.size - 1];
        } else if (line.size && !is_comment_mark(line.data[0])) {
            break;
        } else if (line.size) {
            bool tight = line.size > 1 && !is_blank(line.data[1]) && !is_comment_mark(line.data[1]);
            sample->tight = !tight ? (Place){0} : sample->tight.at ? sample->tight : place;
        }
    }
    sample->comments = (Text){window->at, place.at - window->at};
    sample->tight = sample->tight.at ? sample->tight : place;
    return place;
}

static bool can_delimit(char c) {
    return c == '\t' || (c >= ' ' && c <= '~' && c != '"');
}

static bool parse_delimiter(Run *run, const char *option, Dialect *dialect) {
    char *delimiter = &dialect->delimiter;
    dialect->doubled = strcmp(option, "::") == 0;
    unsigned named = word_in(text_of(option), "comma semicolon tab \\t pipe space whitespace");
    *delimiter = named ? ",;\t\t|  "[named - 1] : option[0];
    return named || dialect->doubled || (can_delimit(*delimiter) && option[1] == '\0') ||
           run_fail(run, ERROR_INVALID,
                    "delimiter=%s is unknown; use comma, semicolon, tab, pipe, space, :: or one ASCII character",
                    excerpt(text_of(option)).text);
}

// What stands before networkx's edge data, as in "a b {'weight': 2}"; 0 if the line has none.
static char delimiter_before_braces(Text line) {
    line = text_trim(line);
    for (size_t i = 1; i + 1 < line.size && line.data[line.size - 1] == '}'; i++) {
        if (line.data[i] == '{' && (line.data[i + 1] == '\'' || line.data[i + 1] == '}')) {
            char before = line.data[i - (i > 1 && line.data[i - 1] == ' ' && strchr(",;", line.data[i - 2]) ? 2 : 1)];
            return strchr(" \t,;|", before) ? before : 0;
        }
    }
    return 0;
}

typedef struct {
    size_t split, even; // rows with two cells or more, and with the commonest count
    size_t width, titles;
    bool majority;
} Fit;

static Fit measure_fit(const Sample *sample) {
    Fit fit = {.width = sample->width};
    for (size_t row = 0; row < sample->count; row++) {
        size_t count = sample_row(sample, row)->count;
        fit.split += count >= 2;
        fit.even += count >= 2 && count == sample->width;
        fit.titles += fit.split == 0 && row < MAX_TITLE_ROWS;
    }
    fit.majority =
        fit.split > (sample->count - fit.titles) / 2 && 2 * fit.split >= MIN(sample->count, MAX_TITLE_ROWS) / 2;
    return fit;
}

// As opposed to first and last names. KONECT's files, which open with '%', mix spaces and tabs.
static bool first_words_are_ends(const Sample *sample) {
    enum { IDS_TO_A_SHARED_ONE = 10 };
    Overlap ends = column_overlap(sample, 0, 0, 1);
    return IDS_TO_A_SHARED_ONE * ends.shared >= MIN(ends.left, ends.right) || text_starts_with(sample->comments, "%");
}

// Spaces win over another delimiter only where they split its cells into numbers: "1 2\t3", or "a b 0,5".
static bool spaces_fit_better(const Sample *sample, char other, Fit fit) {
    bool mixed = other == '\t' && sample->width == fit.width && fit.split < sample->count;
    if ((sample->width <= fit.width && !mixed) || (other != '\t' && other != ',')) {
        return false;
    }
    bool linked = !mixed && fit.width == 2 && first_words_are_ends(sample);
    for (size_t row = sample->count > 1; row < sample->count; row++) {
        if (sample_row(sample, row)->count != sample->width) {
            return false;
        }
        for (size_t column = 0; column < sample->width; column++) {
            Text cell = sample_cell(sample, row, column);
            bool id = column < 2 && (other == ',' || linked);
            if (id ? memchr(cell.data, ',', cell.size) != NULL
                   : !is_number(cell) || cell.data[cell.size - 1] == ',' || cell.data[0] == ',') {
                return false;
            }
        }
    }
    return true;
}

// As opposed to a title above rows with decimal commas.
static bool begins_with_header(const Sample *sample) {
    size_t known = 0;
    for (size_t column = 0; column < MIN(sample->width, MAX_TITLE_ROWS); column++) {
        known += name_meaning(sample_cell(sample, 0, column)) != MEANS_NOTHING;
    }
    return known >= 2;
}

// Ids may hold "::" too, so it separates only where nothing else splits every row alike.
static bool colons_fit_best(Sample *sample, const Window *window, Place from, Dialect other) {
    return memmem(from.at, MIN(window->end - from.at, STREAM_BLOCK), "::", 2) &&
           sample_split(sample, window, from, other) && measure_fit(sample).even < sample->count &&
           sample_split(sample, window, from, (Dialect){':', .doubled = true}) && sample->count &&
           measure_fit(sample).even + measure_fit(sample).titles == sample->count && measure_fit(sample).majority;
}

static bool detect_delimiter(Sample *sample, const Window *window, Place from, Dialect *dialect) {
    char *delimiter = &dialect->delimiter;
    Fit best = {0};
    *delimiter = ' ';
    for (const char *candidate = "\t;,|"; *candidate; candidate++) {
        if (!memchr(from.at, *candidate, window->end - from.at)) {
            continue;
        }
        if (!sample_split(sample, window, from, (Dialect){.delimiter = *candidate})) {
            return false;
        }
        if (sample->count == 0 && !sample->whole && !best.majority) {
            *delimiter = *candidate; // a quote after it never closes, which is the fault to report
        }
        Fit fit = measure_fit(sample);
        // A title may hold another delimiter, so one more row is no reason to pass over an earlier candidate.
        if (fit.majority && (!best.majority || fit.even > best.split + (best.even > 1) ||
                             (fit.even == sample->count && best.even < fit.even && begins_with_header(sample)))) {
            best = fit;
            *delimiter = *candidate;
        }
    }
    if (best.majority && sample_split(sample, window, from, (Dialect){.delimiter = ' '}) &&
        spaces_fit_better(sample, *delimiter, best)) {
        *delimiter = ' ';
    }
    if (colons_fit_best(sample, window, from, *dialect)) {
        *dialect = (Dialect){':', .doubled = true};
    }
    return run_ok(sample->run);
}

bool sample_take(Sample *sample, Window *window, const char *delimiter) {
    Run *run = window->stream->run;
    *sample = (Sample){.run = run, .splitter = row_new(run, (Dialect){0}), .rows.run = run, .cells.run = run};
    char hint = 0;
    sample->from_sheet = window->stream->is_sheet;
    delimiter = sample->from_sheet ? "," : delimiter;
    Place from = pass_comments(sample, window, &hint);
    for (; !window->ended; from = pass_comments(sample, window, &hint)) {
        Text rest = {from.at, window->end - from.at};
        uint64_t lines = count_line_ends(rest);
        if ((rest.size >= WANTED_BYTES && lines >= WANTED_LINES) ||
            (window_text(window).size > MAX_LINE_BYTES && (lines || sample->tight.at != from.at))) {
            break;
        }
        if (!window_extend(window)) {
            return false;
        }
    }
    Text rest = {from.at, window->end - from.at};
    char braces = delimiter_before_braces(text_take_line(&rest));
    Dialect dialect = {.delimiter = can_delimit(hint) ? hint : braces, .braces = braces != 0};
    if (delimiter ? !parse_delimiter(run, delimiter, &dialect)
                  : !dialect.delimiter &&
                        !detect_delimiter(sample, window, from.at < window->end ? from : sample->tight, &dialect)) {
        return false;
    }
    return sample_split(sample, window, from, dialect);
}

void sample_preview(const Sample *sample, Input *input) {
    for (size_t row = 0; row < MIN(sample->count, PREVIEW_ROWS); row++) {
        input_preview(input, sample_cells(sample, row), sample_row(sample, row)->count);
    }
}

bool sample_check_rows(const Sample *sample) {
    return sample->count ||
           (sample->whole ? run_fail(sample->run, ERROR_MALFORMED, "the file is empty, or holds only comments")
                          : fail_open_quote(sample->run, sample->tight.line));
}

bool sample_last_comment(const Sample *sample, const Window *window, Row *out) {
    *out = row_new(sample->run, sample->splitter.dialect);
    Text last = {0};
    for (Text rest = sample->comments; rest.size;) {
        Text line = text_trim(text_take_line(&rest));
        last = line.size ? line : last;
    }
    return last.size && is_comment_mark(last.data[0]) && row_split(out, last.data + 1, window->end);
}
