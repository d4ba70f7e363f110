#include "core/io/bytes/members.h"

#include "core/io/words.h"

#include <stdio.h>
#include <strings.h>

static const char *after_last(const char *text, char mark, const char *otherwise) {
    const char *at = strrchr(text, mark);
    return at ? at + 1 : otherwise;
}

static bool is_note(const char *name) {
    return strncasecmp(name, "README", strlen("README")) == 0 ||
           word_in((Text){name, strcspn(name, ".")}, "meta ent license licence copying citation") ||
           word_in(text_of(after_last(name, '.', "")), "md pdf html png jpg svg bib doc docx");
}

static MemberKind kind_of(const char *name) {
    Text extension = text_of(after_last(name, '.', ""));
    if (text_starts_with(text_of(name), "out.") ||
        word_in(extension, "gml graphml gexf net paj mtx json cyjs sif edges edgelist ncol")) {
        return MEMBER_GRAPH;
    }
    return word_in(extension, "txt") ? MEMBER_TEXT : MEMBER_OTHER;
}

static void tally(Members *members, MemberKind kind, Member member) {
    members->counts[kind]++;
    members->last[kind] = member;
}

bool names_edges(const char *name) {
    return strcasestr(name, "edge") || strcasestr(name, "link");
}

static void keep_for_question(Members *members, Member member, bool likely) {
    Member *offered = members->offered;
    if (likely) {
        memmove(offered + 1, offered, (MEMBERS_OFFERED - 1) * sizeof *offered);
        offered[0] = member;
    } else if (members->offered_count < MEMBERS_OFFERED) {
        offered[members->offered_count] = member;
    }
    members->offered_count += members->offered_count < MEMBERS_OFFERED;
}

void members_offer(Members *members, size_t index, const char *path) {
    const char *name = after_last(path, '/', path);
    Member member = {index, excerpt(text_of(path))};
    if (members->wanted && (strcmp(path, members->wanted) == 0 || strcmp(member.name.text, members->wanted) == 0)) {
        tally(members, MEMBER_FULL_NAME, member);
    } else if (members->wanted && strcmp(name, members->wanted) == 0) {
        tally(members, MEMBER_BASE_NAME, member);
    }
    if (name[0] == '.' || strstr(path, "__MACOSX/")) {
        return;
    }
    members->open_document |= strcmp(path, "content.xml") == 0;
    members->container = strcmp(path, "xl/workbook.xml") == 0 ? CONTAINER_WORKBOOK
                         : strcmp(path, "format.npy") == 0    ? CONTAINER_NPZ
                                                              : members->container;
    if (!is_note(name)) {
        tally(members, kind_of(name), member);
        keep_for_question(members, member, kind_of(name) == MEMBER_GRAPH || names_edges(name));
    }
    size_t used = strlen(members->list);
    if (used + strlen(", ") + strlen(member.name.text) < sizeof members->list) {
        snprintf(members->list + used, sizeof members->list - used, "%s%s", used ? ", " : "", member.name.text);
    } else {
        members->unlisted++;
    }
}

bool members_choose(Input *input, Members *members) {
    Run *run = input->run;
    const size_t *counts = members->counts;
    const char *list = members->list[0] ? members->list : "nothing", *more = members->unlisted ? " and more" : "";
    if (members->wanted) {
        MemberKind kind = counts[MEMBER_FULL_NAME] ? MEMBER_FULL_NAME : MEMBER_BASE_NAME;
        members->chosen = &members->last[kind];
        return counts[kind] == 1 ||
               run_fail(run, ERROR_INVALID, "member=%s names %s file of the archive, which holds: %s%s",
                        excerpt(text_of(members->wanted)).text, counts[kind] ? "more than one" : "no", list, more);
    }
    if (members->open_document) {
        return run_fail(run, ERROR_MALFORMED,
                        "the file is an OpenDocument workbook; save it as xlsx, or the sheet as CSV in UTF-8");
    }
    // A .txt is a note only beside a file whose name shows it to be a graph.
    MemberKind kind = counts[MEMBER_GRAPH] ? MEMBER_GRAPH : counts[MEMBER_OTHER] ? MEMBER_OTHER : MEMBER_TEXT;
    size_t candidates = counts[MEMBER_GRAPH] + counts[MEMBER_OTHER] + (counts[MEMBER_GRAPH] ? 0 : counts[MEMBER_TEXT]);
    members->chosen = &members->last[kind];
    for (size_t i = 0; candidates > 1 && i < members->offered_count; i++) {
        input_offer(input, one_option("member", members->offered[i].name.text), "Read %s",
                    members->offered[i].name.text);
    }
    return candidates == 1 || run_fail(run, candidates ? ERROR_AMBIGUOUS : ERROR_MALFORMED,
                                       "pick a file with member=; the archive holds: %s%s", list, more);
}
