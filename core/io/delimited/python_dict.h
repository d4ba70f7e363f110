// The edge data that networkx writes after each edge, as in {'weight': 2, 'color': 'red'}.
#pragma once

#include "core/base/text.h"

bool is_python_dict(Text cell);

// Takes the next item off `rest`, which starts as the whole dict. Both parts come without quotes, and the value
// without a wrapper such as np.float64(...).
bool python_dict_next(Text *rest, Text *key, Text *value);
