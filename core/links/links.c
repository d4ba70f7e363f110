#include "core/links/links.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/util.h"

enum {
    BLOCK_VERTICES = 64,
    HITS_PER_LESSON = 2, // on a dense graph, lessons with this many teach as much as a full set
    EXAM_ONE_IN = 4,     // of the lessons, for the rankers that take the exam
};

typedef struct {
    Run *run;
    Linker *linker;
    Lessons lessons[2];
    uint64_t seed;
    size_t nets;
} School;

static void train_side(void *context, size_t side, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const School *school = context;
    ranker_train(school->run, &school->linker->rankers[side], &school->lessons[side], school->nets,
                 random_hash(school->seed, side));
}

// Gathers lessons from the scout's view, and then with each later fold hidden, until there are enough. Trains on them.
static bool learn(School *school, size_t most) {
    Scout *scout = &school->linker->scout;
    Hiding hiding = scout->view.hiding;
    unsigned sides = link_sides(scout->view.whole);
    bool wanting = false;
    for (unsigned side = 0; side < sides; side++) {
        school->lessons[side].count = school->lessons[side].hits = 0;
    }
    do {
        wanting = false;
        for (unsigned side = 0; side < sides; side++) {
            Lessons *lessons = &school->lessons[side];
            lessons_add(school->run, lessons, scout, side, most);
            wanting |= lessons->count < most && lessons->hits < HITS_PER_LESSON * most;
        }
    } while (run_ok(school->run) && wanting && ++hiding.wanted < FOLDS && scout_look(school->run, scout, hiding));
    return run_ok(school->run) && parallel_for(school->run, sides, 1, train_side, school);
}

bool linker_learn(Linker *linker, Scratch *scratch, const LinkGraph *graph, uint32_t k, uint64_t seed, Exam *exam) {
    Run *run = scratch->run;
    SCOPED(scratch_free) Scratch lessons = {.run = run};
    Scout *scout = &linker->scout;
    School school = {run, linker, .seed = seed, .nets = 1};
    scout_init(scout, scratch, graph, effort_for(graph->shape, k));
    linker->rankers = scratch_alloc(scratch, link_sides(graph), sizeof(Ranker));
    for (unsigned side = 0; side < link_sides(graph); side++) {
        school.lessons[side] = lessons_new(&lessons, scout);
    }
    // Each of these does nothing once the run has stopped.
    scout_look(run, scout, (Hiding){seed, .wanted = EXAM_FOLD + 1, .withheld = EXAM_FOLD});
    learn(&school, MIN(scout->effort.lessons, MOST_LESSONS / EXAM_ONE_IN));
    scout_look(run, scout, (Hiding){seed, .wanted = EXAM_FOLD, .withheld = NO_FOLD});
    exam_take(run, scout, linker->rankers, k, exam);
    school.nets = scout->effort.nets;
    return learn(&school, scout->effort.lessons);
}

typedef struct {
    Run *run;
    const Linker *linker;
    const Lists *lists;
} Suggesting;

static void suggest(void *context, size_t begin, size_t end, unsigned slot) {
    const Suggesting *suggesting = context;
    const Scout *scout = &suggesting->linker->scout;
    for (size_t place = begin; place < end; place++) {
        uint32_t vertex = link_in_order(scout->view.whole, place), own = scout->view.position[vertex];
        Best best = lists_begin(suggesting->lists, vertex);
        ranker_suggest(&suggesting->linker->rankers[view_side(&scout->view, own)], scout, slot, own, &best);
        lists_end(suggesting->lists, vertex, best);
    }
    run_progress(suggesting->run, (double)end / suggesting->lists->vertices);
}

bool linker_suggest(Run *run, Linker *linker, Lists *lists) {
    if (!scout_look(run, &linker->scout, HIDE_NOTHING) ||
        !parallel_for(run, lists->vertices, BLOCK_VERTICES, suggest, &(Suggesting){run, linker, lists})) {
        return false;
    }
    lists_pack(lists);
    return true;
}
