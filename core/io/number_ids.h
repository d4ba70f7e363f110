// Whole numbers that a program has spelt as reals: pandas' 10.0 and R's 1e+05.
#pragma once

#include "core/io/reader.h"

enum { PLAIN_INTEGER_SIZE = 24 };

// The plain spelling of such an id, written in `space`. Any other id is given back as it is.
Text plain_integer(Text id, char space[PLAIN_INTEGER_SIZE]);

// Gives each such id its plain spelling, before the vertices are settled.
bool merge_number_ids(Builder *builder);

// Asks for merge_ids= if all ids are whole numbers and one has two spellings.
bool check_number_ids(Reader *reader, const Ids *ids);
