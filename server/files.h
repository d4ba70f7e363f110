#pragma once

#include "core/base/run.h"

#include <limits.h>

// Makes a folder, and those above it, for this user alone.
bool files_make_folder(Run *run, const char *path);

// Writes folder/name into `out`.
bool files_join(Run *run, char out[PATH_MAX], const char *folder, const char *name);

bool files_write(Run *run, int file, const void *data, size_t size);

// The first line of a small file, without its ending. False, with errno set, if it cannot be read.
bool files_read_line(const char *path, char *line, size_t size);
