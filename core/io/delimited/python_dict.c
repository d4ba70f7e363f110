#include "core/io/delimited/python_dict.h"

#include "core/io/words.h"

bool is_python_dict(Text cell) {
    return cell.size >= 2 && cell.data[0] == '{' && cell.data[cell.size - 1] == '}' &&
           (cell.size == 2 || cell.data[1] == '\'' || cell.data[1] == '"');
}

static bool is_quote(char c) {
    return c == '\'' || c == '"';
}

// Passes one separator, and takes what stands before the next outside quotes and brackets.
static Text take_part(Text *rest) {
    size_t at = 1, depth = 0;
    for (char quote = 0; at < rest->size; at++) {
        char c = rest->data[at];
        if (quote) {
            at += c == '\\' && at + 1 < rest->size;
            quote = c == quote ? 0 : quote;
        } else if (is_quote(c)) {
            quote = c;
        } else if (depth == 0 && (c == ',' || c == ':' || c == '}')) {
            break;
        } else {
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        }
    }
    Text part = text_trim((Text){rest->data + 1, at - 1});
    *rest = text_from(*rest, at);
    const char *open = text_starts_with(part, "np.") ? memchr(part.data, '(', part.size - 1) : NULL;
    if (open) {
        part = (Text){open + 1, part.data + part.size - open - 2};
    }
    return part.size >= 2 && is_quote(part.data[0]) ? (Text){part.data + 1, part.size - 2} : part;
}

bool python_dict_next(Text *rest, Text *key, Text *value) {
    if (rest->size < 2) {
        return false;
    }
    *key = take_part(rest);
    if (!text_starts_with(*rest, ":")) {
        return false;
    }
    *value = take_part(rest);
    return true;
}
