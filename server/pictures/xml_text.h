// Users' text in XML.
#pragma once

#include "core/base/text.h"

// Valid UTF-8, as content or between double quotes. XML has no way to write most control characters, so they become
// their symbols, from U+2400 on; U+FFFE and U+FFFF become U+FFFD.
void xml_write_text(Buffer *out, Text text);

// Whether a reader gets exactly this text back.
bool xml_keeps_text(Text text);
