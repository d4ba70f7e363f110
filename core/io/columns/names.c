#include "core/io/columns/names.h"

#include "core/base/util.h"
#include "core/io/columns/end_names.h"
#include "core/io/words.h"

enum { MAX_WORDS = 8, LONGEST_SYMBOL = 2 };

static const char ID_WORDS[] = "id nid name code key symbol idx index uuid guid no nr";
static const char PEOPLE[] = "user uid userid customer client person people member author actor student reviewer "
                             "viewer listener employee director player patient voter developer visitor reader shopper";
static const char THINGS[] =
    "item iid itemid product asin sku movie movieid film book isbn song track artist album game app video anime recipe "
    "article paper publication journal document term word keyword tag hashtag topic skill place venue poi business "
    "restaurant company organization organisation club course event project repo repository plant pollinator host "
    "parasite species gene protein disease drug pathway phenotype compound chemical metabolite reaction";
// These name a vertex by its part in an edge, and so leave its kind to the other end.
static const char PARTS[] = "friend follower followee followed following cited citing reference parent child manager "
                            "boss neighbor neighbour other related similar partner contact mention mentioned reply "
                            "retweeted coauthor alter next previous node vertex row col column";
static const char ENDS[] = "source target src dst from to origin destination sender receiver recipient subject object";

static const struct {
    Meaning meaning;
    const char *words;
} MEANINGS[] = {
    {MEANS_KEY, ID_WORDS},
    {MEANS_KEY, "pmid pubmed doi zip zipcode postcode port sport dport phone taxid"},
    {MEANS_TIME, "time timestamp ts unixts unixtime epoch date datetime year yr month week weekday day hour step "
                 "period season quarter created updated since datum fecha jahr"},
    {MEANS_WEIGHT, "weight wt wgt count cnt freq frequency score strength amount amt rating similarity quantity qty "
                   "volume flow intensity visit trip passenger synapse play tonne ton migrant occurrence cooccurrence "
                   "gewicht anzahl betrag poids montant peso cantidad 权重"},
    {MEANS_MEASURE, "value distance dist length cost price duration pvalue pval fdr rank correlation corr probability "
                    "prob confidence sign capacity"},
    {MEANS_CATEGORY, "type kind class category label relation relationship rel predicate status color colour layer "
                     "direction directed oneway mode chapter episode version gender sex"},
    {MEANS_PLACE, "lat latitude lon lng longitude"},
    {MEANS_VERTEX, PEOPLE},
    {MEANS_VERTEX, THINGS},
    {MEANS_VERTEX, PARTS},
    {MEANS_VERTEX, ENDS},
};

typedef struct {
    Text at[MAX_WORDS];
    size_t count;
} Words;

static bool is_upper(char c) {
    return c != lower_case(c);
}

static bool is_word_character(char c) {
    return is_letter(c) || is_digit(c) || c & 0x80;
}

// Splits at punctuation, before a capital and around digits. A unit in brackets is left out.
static Words words_of(Text name) {
    Words words = {.count = 0};
    for (size_t i = 0; i < name.size && !(words.count && strchr("([", name.data[i])); i++) {
        char c = name.data[i], before = i ? name.data[i - 1] : ' ';
        if (!is_word_character(c)) {
            continue;
        }
        if (!is_word_character(before) || is_digit(c) != is_digit(before) || (is_upper(c) && !is_upper(before))) {
            words.count = MIN(words.count + 1, MAX_WORDS);
            words.at[words.count - 1] = (Text){name.data + i, 0};
        }
        words.at[words.count - 1].size++;
    }
    return words;
}

static Text singular(Text word) {
    word.size -= word.size > LONGEST_SYMBOL && lower_case(word.data[word.size - 1]) == 's';
    return word;
}

static unsigned noun_in(Text word, const char *list) {
    unsigned position = word_in(word, list);
    return position ? position : word_in(singular(word), list);
}

static Meaning word_meaning(Text word) {
    for (size_t i = 0; i < COUNT_OF(MEANINGS); i++) {
        if (noun_in(word, MEANINGS[i].words)) {
            return MEANINGS[i].meaning;
        }
    }
    return MEANS_NOTHING;
}

// The words that say what the name is about: no numbers, and no "id".
static Words stem_of(Text name, bool *is_id) {
    Words words = words_of(name), stem = {.count = 0};
    *is_id = false;
    for (size_t i = 0; i < words.count; i++) {
        if (noun_in(words.at[i], ID_WORDS)) {
            *is_id = true;
        } else if (!is_digit(words.at[i].data[0])) {
            stem.at[stem.count++] = words.at[i];
        }
    }
    return stem;
}

// An English name is about its last word, as total_amount is, unless its first word makes it a count or a flag.
Meaning name_meaning(Text name) {
    if (name_in(name, "id index idx row rowid rownum no nr edge edgeid unnamed0")) {
        return MEANS_ROW;
    }
    Words words = words_of(name);
    if (words.count > 1 && word_in(words.at[0], "is has")) {
        return MEANS_CATEGORY;
    }
    if (words.count > 1 && (word_in(words.at[0], "n num nb") || word_in(words.at[1], "of")) &&
        word_in(words.at[0], "n num nb no number count")) {
        return MEANS_WEIGHT;
    }
    Meaning meaning = word_meaning(text_of(plain_name(name).text));
    for (size_t i = words.count; i-- > 0 && meaning == MEANS_NOTHING;) {
        meaning = word_meaning(words.at[i]);
        // "trip distance" is no count of trips, but "amount USD" is an amount.
        meaning = meaning == MEANS_WEIGHT && i + 1 < words.count && !word_in(words.at[i], "weight amount count")
                      ? MEANS_MEASURE
                      : meaning;
    }
    bool is_id;
    Words stem = stem_of(name, &is_id);
    return meaning == MEANS_KEY && stem.count && word_meaning(stem.at[stem.count - 1]) == MEANS_VERTEX ? MEANS_VERTEX
                                                                                                       : meaning;
}

unsigned weight_rank(Text name) {
    return name_in(name, "weight weights edgeweight linkweight wt combinedscore value count counts freq frequency "
                         "score strength amount rating similarity");
}

bool names_are_parallel(Text a, Text b) {
    Words left = words_of(a), right = words_of(b);
    size_t different = 0, shared = 0;
    for (size_t i = 0; i < left.count && left.count == right.count; i++) {
        bool generic = noun_in(left.at[i], ID_WORDS) || noun_in(right.at[i], ID_WORDS);
        bool same = words_equal(left.at[i], right.at[i]);
        shared += same && !generic;
        different += same ? 0 : 1 + generic;
    }
    return shared && different == 1;
}

// 0 if the stem names no kind of thing. All people are one kind.
static unsigned kind_of(const Words *stem) {
    for (size_t i = stem->count; i-- > 0;) {
        unsigned thing = noun_in(stem->at[i], THINGS);
        if (thing || noun_in(stem->at[i], PEOPLE)) {
            return 1 + thing;
        }
    }
    return 0;
}

static bool has_word_in(const Words *stem, const char *list) {
    for (size_t i = 0; i < stem->count; i++) {
        if (noun_in(stem->at[i], list)) {
            return true;
        }
    }
    return false;
}

static bool is_symbol(const Words *stem) {
    return stem->count == 0 || (stem->count == 1 && stem->at[0].size <= LONGEST_SYMBOL);
}

static bool share_a_word(const Words *a, const Words *b) {
    for (size_t i = 0; i < a->count * b->count; i++) {
        if (words_equal(a->at[i / b->count], b->at[i % b->count])) {
            return true;
        }
    }
    return false;
}

Kinds names_kinds(Text a, Text b) {
    bool left_id, right_id;
    Words left = stem_of(a, &left_id), right = stem_of(b, &right_id);
    unsigned left_kind = kind_of(&left), right_kind = kind_of(&right);
    size_t source, target;
    if (left_kind && right_kind && left_kind != right_kind) {
        return KINDS_TWO;
    }
    if (find_end_names((Text[]){a, b}, 2, &source, &target) || share_a_word(&left, &right) ||
        has_word_in(&left, PARTS) || has_word_in(&right, PARTS)) {
        return KINDS_SAME;
    }
    if (is_symbol(&left) && is_symbol(&right)) {
        return KINDS_UNNAMED;
    }
    return left_kind != right_kind || (left_id && right_id && !left_kind) ? KINDS_LIKELY_TWO : KINDS_UNKNOWN;
}
