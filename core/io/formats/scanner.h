// Walks a JSON document in constant memory. Numbers keep their spelling, as ids must, and Python's NaN and Infinity
// count as numbers; a general parser would do neither.
#pragma once

#include "core/io/reader.h"

typedef struct {
    Run *run;
    Window *window;
    unsigned depth;
    bool opened; // nothing has followed the last '{' or '['
} Scanner;

typedef enum { VALUE_NULL, VALUE_NUMBER, VALUE_TEXT } ValueKind;

// The first character of the next token; 0 at the end and on failure.
char scanner_peek(Scanner *scanner);

// Enters the object or array that scanner_peek shows.
bool scanner_enter(Scanner *scanner);

// Each goes to the next item, or else leaves the container and is false; false on failure, too.
bool scanner_next_element(Scanner *scanner);
bool scanner_next_member(Scanner *scanner, Buffer *name); // appends the name

// Appends the next value: a string's text, nothing for null, and compact JSON for the rest.
bool scanner_value(Scanner *scanner, Buffer *out, ValueKind *kind);
bool scanner_skip(Scanner *scanner);

// Says that `expected` should come next. Returns false.
bool scanner_fail(Scanner *scanner, const char *expected);
