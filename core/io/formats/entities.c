#include "core/io/formats/entities.h"

#include "core/base/util.h"
#include "core/io/words.h"

#include <stdlib.h>
#include <utf8proc.h>

// HTML 4's names, in runs of consecutive characters.
static const struct {
    int32_t first;
    const char *names;
} NAMED[] = {{0x22, "quot"},
             {0x26, "amp"},
             {0x3c, "lt"},
             {0x3e, "gt"},
             {0xa0, "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 "
                    "sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute "
                    "Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde "
                    "Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave "
                    "aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth "
                    "ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml"},
             {0x152, "OElig oelig"},
             {0x160, "Scaron scaron"},
             {0x178, "Yuml"},
             {0x192, "fnof"},
             {0x2c6, "circ"},
             {0x2dc, "tilde"},
             {0x391, "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho"},
             {0x3a3, "Sigma Tau Upsilon Phi Chi Psi Omega"},
             {0x3b1, "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigmaf "
                     "sigma tau upsilon phi chi psi omega"},
             {0x3d1, "thetasym upsih"},
             {0x3d6, "piv"},
             {0x2002, "ensp emsp"},
             {0x2009, "thinsp"},
             {0x200c, "zwnj zwj lrm rlm"},
             {0x2013, "ndash mdash"},
             {0x2018, "lsquo rsquo sbquo"},
             {0x201c, "ldquo rdquo bdquo"},
             {0x2020, "dagger Dagger bull"},
             {0x2026, "hellip"},
             {0x2030, "permil"},
             {0x2032, "prime Prime"},
             {0x2039, "lsaquo rsaquo"},
             {0x203e, "oline"},
             {0x2044, "frasl"},
             {0x20ac, "euro"},
             {0x2111, "image"},
             {0x2118, "weierp"},
             {0x211c, "real"},
             {0x2122, "trade"},
             {0x2135, "alefsym"},
             {0x2190, "larr uarr rarr darr harr"},
             {0x21b5, "crarr"},
             {0x21d0, "lArr uArr rArr dArr hArr"},
             {0x2200, "forall"},
             {0x2202, "part exist"},
             {0x2205, "empty"},
             {0x2207, "nabla isin notin"},
             {0x220b, "ni"},
             {0x220f, "prod"},
             {0x2211, "sum minus"},
             {0x2217, "lowast"},
             {0x221a, "radic"},
             {0x221d, "prop infin"},
             {0x2220, "ang"},
             {0x2227, "and or cap cup int"},
             {0x2234, "there4"},
             {0x223c, "sim"},
             {0x2245, "cong"},
             {0x2248, "asymp"},
             {0x2260, "ne equiv"},
             {0x2264, "le ge"},
             {0x2282, "sub sup nsub"},
             {0x2286, "sube supe"},
             {0x2295, "oplus"},
             {0x2297, "otimes"},
             {0x22a5, "perp"},
             {0x22c5, "sdot"},
             {0x2308, "lceil rceil lfloor rfloor"},
             {0x2329, "lang rang"},
             {0x25ca, "loz"},
             {0x2660, "spades"},
             {0x2663, "clubs"},
             {0x2665, "hearts diams"}};

static int32_t named(Text name) {
    int32_t basic = (uint8_t) "\0&\"<>'"[word_in(name, "amp quot lt gt apos")];
    for (size_t i = 0; !basic && i < COUNT_OF(NAMED); i++) {
        Text rest = text_of(NAMED[i].names);
        for (int32_t code = NAMED[i].first; rest.size; code++) {
            if (text_equal(name, text_take_word(&rest))) {
                return code;
            }
        }
    }
    return basic;
}

// The character that "&name;" stands for, or 0.
static int32_t referenced(Text name) {
    enum { DECIMAL = 10, HEXADECIMAL = 16 };
    if (!text_starts_with(name, "#")) {
        return named(name);
    }
    bool hexadecimal = lower_case(name.data[1]) == 'x';
    char *end = NULL;
    long code = strtol(name.data + 1 + hexadecimal, &end, hexadecimal ? HEXADECIMAL : DECIMAL);
    bool valid = end == name.data + name.size && code > 0 && code <= INT32_MAX && utf8proc_codepoint_valid(code);
    return valid ? (int32_t)code : 0;
}

bool append_unescaped(Buffer *out, Text text) {
    enum { LONGEST_REFERENCE = 10 };
    for (const char *mark; (mark = memchr(text.data, '&', text.size));) {
        buffer_append(out, text.data, mark - text.data);
        text = text_from(text, mark + 1 - text.data);
        const char *end = memchr(text.data, ';', MIN(text.size, LONGEST_REFERENCE));
        int32_t code = end ? referenced((Text){text.data, end - text.data}) : 0;
        append_character(out, code ? code : '&');
        text = text_from(text, code ? end + 1 - text.data : 0);
    }
    return buffer_append(out, text.data, text.size) && run_ok(out->run);
}
