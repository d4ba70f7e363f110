#pragma once

#include "core/base/run.h"

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

// Makes a folder, and those above it.
bool files_make_folder(Run *run, const char *path, mode_t mode);

// A temporary file in `folder` that goes when it is closed, or -1.
int files_nameless(Run *run, const char *folder);

// The same with a name, which starts with TEMPORARY_PREFIX.
#define TEMPORARY_PREFIX "temporary-"
int files_temporary(Run *run, const char *folder, char path[PATH_MAX]);

// Writes folder/name into `out`.
bool files_join(Run *run, char out[PATH_MAX], const char *folder, const char *name);

bool files_write(Run *run, int file, const void *data, size_t size);

// On the file's disk; UINT64_MAX if its file system does not say how large it is.
uint64_t files_free_bytes(int file);

// Each closes what is open and marks it as closed, for SCOPED too.
void files_close(int *file);
void files_close_stream(FILE **stream);

// The first line of a small file, without its ending. False, with errno set, if it cannot be read.
bool files_read_line(const char *path, char *line, size_t size);
