// Which file of an archive holds the graph.
#pragma once

#include "core/io/bytes/stream.h"

typedef enum { MEMBER_TEXT, MEMBER_OTHER, MEMBER_GRAPH, MEMBER_BASE_NAME, MEMBER_FULL_NAME, MEMBER_KINDS } MemberKind;

enum { MEMBER_LIST_SIZE = 700, MEMBERS_OFFERED = 24 };

typedef struct {
    size_t index;
    Excerpt name;
} Member;

// Starts as {.wanted = name or NULL}.
struct Members {
    const char *wanted;
    size_t counts[MEMBER_KINDS];
    Member last[MEMBER_KINDS];
    Container container;
    bool open_document;
    Member offered[MEMBERS_OFFERED]; // the likeliest first
    size_t offered_count;
    size_t unlisted;
    char list[MEMBER_LIST_SIZE];
    const Member *chosen;
};

void members_offer(Members *members, size_t index, const char *path);
// Picks the file that is wanted, or the only graph, or asks.
bool members_choose(Input *input, Members *members);

// Whether a file or sheet of this name is likelier than others to hold the edges.
bool names_edges(const char *name);
