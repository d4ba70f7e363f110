// Character references in GML and Pajek labels.
#pragma once

#include "core/base/text.h"

// Appends `text` with references such as &#233;, &amp; and &eacute; decoded.
bool append_unescaped(Buffer *out, Text text);
