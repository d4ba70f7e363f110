// Bytes as a file, for the readers.
#pragma once

#include "core/base/text.h"

// A descriptor that the caller closes. Aborts on failure.
int memory_file(Text content);
