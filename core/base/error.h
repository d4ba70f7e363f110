// What went wrong, in a form that both a program and a person can read.
#pragma once

#include <stdint.h>

typedef enum {
    ERROR_NONE,
    ERROR_INVALID,   // an option or parameter is wrong, or does not suit this graph
    ERROR_MALFORMED, // a file breaks the rules of its format
    ERROR_AMBIGUOUS, // a file has two readings; the message names the option that settles it
    ERROR_LIMIT,     // the input is past a stated limit
    ERROR_TOO_LARGE, // the input has more bytes than allowed
    ERROR_MEMORY,    // the memory budget, or the machine's memory, ran out
    ERROR_NOT_FOUND,
    ERROR_GONE, // it was found, and was replaced or deleted before it could be opened
    ERROR_CONFLICT,
    ERROR_CANCELLED,
    ERROR_NUMERIC, // a factorisation failed or met a value that is not finite
    ERROR_DISK_FULL,
    ERROR_IO,
} ErrorKind;

enum { ERROR_MESSAGE_SIZE = 1024 };

typedef struct {
    ErrorKind kind;
    uint64_t line; // of the input, from 1; 0 if the fault has no line
    char message[ERROR_MESSAGE_SIZE];
} Error;
