#include "core/links/lessons.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"

#include <string.h>

enum { BLOCK_LESSONS = 16, MOST_HITS = LESSON_ROWS / 3 };

Lessons lessons_new(Scratch *scratch, const Scout *scout) {
    Lessons lessons = {.at = scratch_alloc(scratch, scout->effort.lessons, sizeof(Lesson))};
    lessons.signals = matrixf_new(scratch, scout->effort.lessons * LESSON_ROWS, scout->signals);
    return lessons;
}

typedef struct {
    Run *run;
    const Scout *scout;
    const Lessons *lessons;
    const uint32_t *vertices; // of the new lessons
    uint64_t seed;
} Round;

typedef struct {
    uint32_t count, at[MAX_CANDIDATES];
} Rows;

// Takes one row from each of `wanted` stretches. The first are the shortest, since most is at stake among them.
static void sample_rows(const Lessons *lessons, size_t index, const Candidates *found, const Rows *rows,
                        uint32_t wanted, Random *random) {
    Lesson *lesson = &lessons->at[index];
    for (uint32_t i = 1, begin = 0; i <= wanted; i++) {
        uint32_t end = i + (rows->count - wanted) * i * i / (wanted * wanted);
        uint32_t row = rows->at[begin + random_below(random, end - begin)];
        memcpy(matrixf_row(lessons->signals, index * LESSON_ROWS + lesson->rows), matrixf_row(found->signals, row),
               found->signals.columns * sizeof(float));
        lesson->masses[lesson->rows] = found->masses[row];
        lesson->stands_for[lesson->rows++] = (float)(end - begin);
        begin = end;
    }
}

static void write_lessons(void *context, size_t begin, size_t end, unsigned slot) {
    const Round *round = context;
    for (size_t i = begin; i < end; i++) {
        const Candidates *found = scout_candidates(round->scout, slot, round->vertices[i]);
        uint32_t count = (uint32_t)found->signals.rows, keys[MAX_CANDIDATES], order[MAX_CANDIDATES];
        for (uint32_t row = 0; row < count; row++) {
            keys[row] = key_falling(found->masses[row]);
            order[row] = row;
        }
        order_by_keys(round->run, keys, order, count);
        Rows hits = {0}, misses = {0};
        for (uint32_t row = 0; row < count; row++) {
            Rows *rows =
                view_wants(&round->scout->view, round->vertices[i], found->others[order[row]]) ? &hits : &misses;
            rows->at[rows->count++] = order[row];
        }
        size_t index = round->lessons->count + i;
        Lesson *lesson = &round->lessons->at[index];
        Random random = random_stream(round->seed, index);
        lesson->hits = MIN(hits.count, MOST_HITS);
        sample_rows(round->lessons, index, found, &hits, lesson->hits, &random);
        sample_rows(round->lessons, index, found, &misses, MIN(misses.count, LESSON_ROWS - lesson->hits), &random);
    }
}

bool lessons_add(Run *run, Lessons *lessons, const Scout *scout, unsigned side, size_t most) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    const View *view = &scout->view;
    uint32_t *vertices = scratch_alloc(&scratch, view->graph.lists.rows, sizeof *vertices), count = 0;
    if (!run_ok(run)) {
        return false;
    }
    Span span = view_span(view, side);
    Random random = random_stream(random_hash(view->hiding.seed, view->hiding.wanted), side);
    fill_identity(vertices, span.end - span.first);
    random_shuffle(&random, vertices, span.end - span.first);
    for (uint32_t i = 0; i < span.end - span.first && lessons->count + count < most; i++) {
        uint32_t vertex = span.first + vertices[i];
        uint32_t hidden = hiding_count(view->hiding, view->whole, view->original[vertex]);
        if (hidden || random_below(&random, EMPTY_ONE_IN) == 0) {
            lessons->at[lessons->count + count] =
                (Lesson){.hidden = hidden, .degree = csr_degree(&view->graph.lists, vertex)};
            vertices[count++] = vertex;
        }
    }
    Round round = {run, scout, lessons, vertices, random_next(&random)};
    if (!parallel_for(run, count, BLOCK_LESSONS, write_lessons, &round)) {
        return false;
    }
    while (count--) {
        lessons->hits += lessons->at[lessons->count++].hits;
    }
    return true;
}
