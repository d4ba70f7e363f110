#include "core/io/columns/end_names.h"

#include "core/base/util.h"
#include "core/io/words.h"

enum { MAX_NAMES = 64 };

// What a name may have besides the word of a pair. Lower is likelier.
typedef enum { AFFIX_NONE, AFFIX_VERTEX, AFFIX_ANY, AFFIX_KINDS } Affix;

typedef struct {
    const char *source, *targets;
    Affix least, most;
    bool either_way; // fields disagree on which is the source, so the first column is
} Pair;

// The likeliest come first.
static const Pair PAIRS[] = {
    {"source", "target destination dest sink cible", AFFIX_NONE, AFFIX_ANY, false},
    {"src", "dst dest tgt trg target", AFFIX_NONE, AFFIX_ANY, false},
    {"from", "to", AFFIX_NONE, AFFIX_ANY, false},
    {"origin", "destination dest", AFFIX_NONE, AFFIX_VERTEX, false},
    {"sender", "receiver recipient", AFFIX_NONE, AFFIX_VERTEX, false},
    {"1", "2", AFFIX_VERTEX, AFFIX_VERTEX, false},
    {"a", "b", AFFIX_VERTEX, AFFIX_VERTEX, false},
    {"follower", "followee followed following", AFFIX_NONE, AFFIX_VERTEX, false},
    {"citing", "cited", AFFIX_NONE, AFFIX_VERTEX, false},
    {"parent", "child", AFFIX_NONE, AFFIX_VERTEX, false},
    {"ego", "alter", AFFIX_NONE, AFFIX_VERTEX, false},
    {"start", "end", AFFIX_NONE, AFFIX_VERTEX, false},
    {"subject", "object", AFFIX_NONE, AFFIX_VERTEX, false},
    {"subj", "obj", AFFIX_NONE, AFFIX_VERTEX, false},
    {"payer", "payee", AFFIX_NONE, AFFIX_VERTEX, false},
    {"orig", "dest", AFFIX_NONE, AFFIX_VERTEX, false},
    {"caller", "callee", AFFIX_NONE, AFFIX_VERTEX, false},
    {"pre", "post", AFFIX_NONE, AFFIX_VERTEX, false},
    {"presynaptic", "postsynaptic", AFFIX_NONE, AFFIX_VERTEX, false},
    {"tf", "target", AFFIX_NONE, AFFIX_VERTEX, false},
    {"regulator", "target", AFFIX_NONE, AFFIX_VERTEX, false},
    {"von", "nach", AFFIX_NONE, AFFIX_VERTEX, false},
    {"quelle", "ziel", AFFIX_NONE, AFFIX_VERTEX, false},
    {"origen", "destino", AFFIX_NONE, AFFIX_VERTEX, false},
    {"origem", "destino", AFFIX_NONE, AFFIX_VERTEX, false},
    {"origine", "destination destinazione", AFFIX_NONE, AFFIX_VERTEX, false},
    {"head", "tail", AFFIX_NONE, AFFIX_VERTEX, true},
    {"buyer", "seller", AFFIX_NONE, AFFIX_VERTEX, true},
    {"enzyme", "substrate", AFFIX_NONE, AFFIX_VERTEX, true},
    {"kinase", "substrate", AFFIX_NONE, AFFIX_VERTEX, true},
    {"ligand", "receptor", AFFIX_NONE, AFFIX_VERTEX, true},
    {"bait", "prey", AFFIX_NONE, AFFIX_VERTEX, true},
    {"predator", "prey", AFFIX_NONE, AFFIX_VERTEX, true},
    {"resource", "consumer", AFFIX_NONE, AFFIX_VERTEX, true},
    {"exporter", "importer", AFFIX_NONE, AFFIX_VERTEX, true},
    {"reporter", "partner", AFFIX_NONE, AFFIX_VERTEX, true},
    {"lender", "borrower", AFFIX_NONE, AFFIX_VERTEX, true},
    {"winner", "loser", AFFIX_NONE, AFFIX_VERTEX, true},
    {"home", "away", AFFIX_NONE, AFFIX_VERTEX, true},
};

static Affix affix_of(const char *name, size_t at, size_t size) {
    char rest[PLAIN_NAME_SIZE];
    memcpy(rest, name, at);
    memcpy(rest + at, name + at + size, strlen(name + at + size) + 1);
    if (!rest[0]) {
        return AFFIX_NONE;
    }
    if (word_in(text_of(rest), "id nid node nodeid nodename vertex vertexid v name label user userid gene protein "
                               "person actor author character item interactor numericid entity team account country "
                               "station stationid airport")) {
        return AFFIX_VERTEX;
    }
    return strstr(rest, "date") || strstr(rest, "time") || strstr(rest, "year") ? AFFIX_KINDS : AFFIX_ANY;
}

// Whether `other` is `name` with one of the pair's targets in place of its source, which stands at `at`.
static bool is_partner(const char *name, size_t at, const char *other, const Pair *pair) {
    size_t after = strlen(name) - at - strlen(pair->source), size = strlen(other);
    return size > at + after && memcmp(name, other, at) == 0 &&
           strcmp(name + strlen(name) - after, other + size - after) == 0 &&
           word_in((Text){other + at, size - at - after}, pair->targets);
}

static bool find_pair(const PlainName *names, size_t count, const Pair *pair, Affix affix, size_t *source,
                      size_t *target) {
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i].text;
        for (const char *word = strstr(name, pair->source); word; word = strstr(word + 1, pair->source)) {
            for (size_t j = 0; j < count; j++) {
                if (is_partner(name, word - name, names[j].text, pair) &&
                    affix_of(name, word - name, strlen(pair->source)) == affix) {
                    *source = pair->either_way ? MIN(i, j) : i;
                    *target = pair->either_way ? MAX(i, j) : j;
                    return true;
                }
            }
        }
    }
    return false;
}

bool find_end_names(const Text *names, size_t count, size_t *source, size_t *target) {
    PlainName plain[MAX_NAMES];
    count = MIN(count, MAX_NAMES);
    for (size_t i = 0; i < count; i++) {
        plain[i] = plain_name(names[i]);
    }
    for (const Pair *pair = PAIRS; pair < PAIRS + COUNT_OF(PAIRS); pair++) {
        for (Affix affix = pair->least; affix <= MIN(pair->most, AFFIX_VERTEX); affix++) {
            if (find_pair(plain, count, pair, affix, source, target)) {
                return true;
            }
        }
    }
    for (const Pair *pair = PAIRS; pair->most == AFFIX_ANY; pair++) {
        if (find_pair(plain, count, pair, AFFIX_ANY, source, target)) {
            return true;
        }
    }
    return false;
}
