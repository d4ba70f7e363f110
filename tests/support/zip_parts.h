#pragma once

#include "core/base/text.h"

// A zip of the parts of `text`, each of which begins with "@@", its path and a line end. The caller frees its bytes.
// Tests can so spell out a workbook, and a fuzzer can change one without breaking its checksums.
Text zip_parts(Text text);
