// libFuzzer's entry point. One program serves every parser: ORRERY_FUZZ_TARGET names a folder of seeds/.
#include "tests/support/read_anything.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *target = getenv("ORRERY_FUZZ_TARGET");
    const char *fault = read_anything(target ? target : "packed", (Text){(const char *)data, size}, &(bool){false});
    if (fault) {
        fprintf(stderr, "%s\n", fault);
        abort();
    }
    return 0;
}
