// How far to trust a labels job.
#include "server/types/labels/parts.h"

#include "core/base/excerpt.h"
#include "core/base/util.h"

// A column gives the target away if, alone, it makes under this share of the mistakes that guessing does.
static const double GIVES_AWAY = 0.05;
enum { FEW_KNOWN = 30 };

const char *const SOURCE_NAMES[] = {
    [SOURCE_NEARBY_LABELS] = "nearby_labels", [SOURCE_NEIGHBORHOOD] = "neighborhood",
    [SOURCE_POSITION] = "position",           [SOURCE_PROFILE] = "profile",
    [SOURCE_ATTRIBUTES] = "attributes",       [SOURCE_NEARBY_ATTRIBUTES] = "nearby_attributes",
    [SOURCE_LEADERS] = "attribute",           NULL};

const Field LABELS_SUMMARY[] = {
    {"known", .kind = FIELD_INTEGER},
    {"unknown", .kind = FIELD_INTEGER},
    {"accuracy", FIELD_NUMBER,
     .help = "The share of the unknown vertices that should be right, from held-out known ones."},
    {"accuracy_error", FIELD_NUMBER, .help = "Half the width of its 95% interval."},
    {"baseline", FIELD_NUMBER, .help = "The held-out accuracy of always guessing the commonest class."},
    {"beats_guessing", FIELD_BOOLEAN,
     .help = "Whether the held-out labels or probabilities beat guessing by more than chance."},
    {"clustered", FIELD_BOOLEAN, .help = "The known vertices lie together, so whole regions were held out."},
    {"classes", FIELD_OBJECT, "The commonest among the known first.", .list_up_to = LABELS_MAX_CLASSES,
     .members =
         FIELDS({"label", .kind = FIELD_TEXT}, {"known", .kind = FIELD_INTEGER},
                {"predicted", FIELD_INTEGER, .help = "Unknown vertices that got this label."},
                {"precision", FIELD_NUMBER, "Held out. `null` if the class was never guessed.", .nullable = true},
                {"recall", FIELD_NUMBER, .help = "Held out."})},
    {"sources", FIELD_OBJECT, "Each kind of evidence, then each attribute.", .list_up_to = ANY_LENGTH,
     .members = FIELDS(SOURCE_FIELDS, {"accuracy", FIELD_NUMBER, .help = "Held out, from this source alone."},
                       {"share", FIELD_NUMBER, .help = "Its part of the evidence for the right labels, from 0 to 1."})},
    {"warnings", FIELD_OBJECT, .list_up_to = ANY_LENGTH,
     .members = FIELDS({"code", FIELD_TEXT,
                        .choices = CHOICES("no_better_than_guessing", "few_known", "clustered", "gives_away",
                                           "known_only", "missing_values", "other_side")},
                       {"detail", .kind = FIELD_TEXT})},
    {0},
};

static json_t *list_classes(const Attribute *column, const Labels *labels) {
    json_t *classes = json_array();
    for (size_t k = 0; k < labels->target.classes; k++) {
        const ClassReport *report = &labels->assessment.classes[k];
        Text name = strings_at(&column->values, labels->target.examples[k]);
        json_array_append_new(classes,
                              json_pack("{ss% sI sI so so}", "label", name.data, name.size, "known",
                                        (json_int_t)labels->target.sizes[k], "predicted", (json_int_t)report->predicted,
                                        "precision", json_finite(report->right / report->guessed), "recall",
                                        json_finite(report->right / report->tested)));
    }
    return classes;
}

static json_t *source_json(Source source, const char *attribute, double accuracy, double share) {
    return json_pack("{ss ss? so so}", "source", SOURCE_NAMES[source], "attribute", attribute, "accuracy",
                     json_finite(accuracy), "share", json_finite(share));
}

static json_t *list_sources(const LabelsInput *input, const Labels *labels) {
    const Assessment *found = &labels->assessment;
    json_t *sources = json_array();
    for (size_t source = 0; source < MIN(labels->support.columns, SOURCE_LEADERS); source++) {
        json_array_append_new(sources,
                              source_json(source, NULL, found->sources[source].accuracy, found->sources[source].share));
    }
    for (size_t i = 0; i < input->count; i++) {
        double share = 0;
        for (size_t leader = 0; leader < found->leaders.count; leader++) {
            share = found->leaders.index[leader] == i ? found->sources[SOURCE_LEADERS + leader].share : share;
        }
        json_array_append_new(sources,
                              source_json(SOURCE_LEADERS, input->columns[i].name, found->columns[i].accuracy, share));
    }
    return sources;
}

#define warn(warnings, code, ...) \
    json_array_append_new(warnings, json_pack("{ss so}", "code", code, "detail", json_sprintf(__VA_ARGS__)))

static void warn_of_column(json_t *warnings, const char *column, const ColumnReport *report, double commonest_share) {
    Excerpt name = excerpt(text_of(column));
    if (report->strength > 0 && report->kept < 1) {
        warn(warnings, "known_only",
             "The unknown vertices lack the values of \"%s\" that the known ones have, so it was hidden from %.0f%% of "
             "the known.",
             name.text, 100 * (1 - report->kept));
    } else if (report->strength > 0 && 1 - report->accuracy < GIVES_AWAY * (1 - commonest_share)) {
        warn(warnings, "gives_away",
             "\"%s\" alone gets %.1f%% right. If it was made from the target, leave it out of \"attributes\".",
             name.text, 100 * report->accuracy);
    }
}

static json_t *list_warnings(const LabelsInput *input, const Labels *labels) {
    const Assessment *found = &labels->assessment;
    const Target *target = &labels->target;
    json_t *warnings = json_array();
    if (target->known < FEW_KNOWN) {
        warn(warnings, "few_known", "With %u known vertices, the accuracy and the confidences are rough guesses.",
             target->known);
    }
    if (!found->beats_guessing) {
        warn(warnings, "no_better_than_guessing",
             "Nothing was shown to beat guessing the commonest class. Add known vertices or attributes before you rely "
             "on these labels.");
    }
    if (found->clustered) {
        warn(warnings, "clustered",
             "The known vertices lie together, so the test held out whole regions, and its error is wide. A few known "
             "vertices chosen at random would help more than many nearby.");
    }
    for (size_t i = 0; i < input->count; i++) {
        warn_of_column(warnings, input->columns[i].name, &found->columns[i], (double)target->sizes[0] / target->known);
    }
    if (target->passed_over) {
        warn(warnings, "missing_values", "%u vertices have a value that \"missing\" lists, and count as unknown.",
             target->passed_over);
    }
    if (found->off_side) {
        warn(warnings, "other_side",
             "One side of the graph has no known vertex. The accuracy and the confidences do not hold for its %zu "
             "vertices.",
             found->off_side);
    }
    return warnings;
}

json_t *labels_summarize(const LabelsInput *input, const Labels *labels) {
    const Assessment *found = &labels->assessment;
    json_int_t known = labels->target.known;
    return json_pack("{sI sI so so so sb sb so so so}", "known", known, "unknown",
                     (json_int_t)labels->probabilities.rows - known, "accuracy", json_finite(found->accuracy),
                     "accuracy_error", json_finite(found->error), "baseline", json_finite(found->baseline),
                     "beats_guessing", found->beats_guessing, "clustered", found->clustered, "classes",
                     list_classes(input->target, labels), "sources", list_sources(input, labels), "warnings",
                     list_warnings(input, labels));
}
