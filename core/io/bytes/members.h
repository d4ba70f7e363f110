// Which file of an archive holds the graph.
#pragma once

#include "core/io/bytes/stream.h"

typedef enum { MEMBER_TEXT, MEMBER_OTHER, MEMBER_GRAPH, MEMBER_BASE_NAME, MEMBER_FULL_NAME, MEMBER_KINDS } MemberKind;

enum { MEMBER_LIST_SIZE = 700 };

// Starts as {.wanted = name or NULL}.
typedef struct {
    const char *wanted;
    size_t counts[MEMBER_KINDS];
    Member last[MEMBER_KINDS];
    bool workbook;
    size_t unlisted;
    char list[MEMBER_LIST_SIZE];
} Members;

void members_offer(Members *members, size_t index, const char *path);
bool members_choose(Run *run, const Members *members, Member *out);
