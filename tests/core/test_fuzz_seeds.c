// Replays the fuzzers' seeds, whole and cut short. Every seed is a file that must be read.
#include "tests/support/check.h"
#include "tests/support/read_anything.h"

#include <glob.h>
#include <stdio.h>

enum { LARGEST_SEED = 4096, CUTS = 40 };

static void replay(const char *path) {
    char bytes[LARGEST_SEED], target[32];
    FILE *file = fopen(path, "rb");
    require(file && sscanf(path, "tests/fuzz/seeds/%31[a-z]", target) == 1);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    for (size_t cut = 0; cut <= CUTS; cut++) {
        bool accepted = false;
        const char *fault = read_anything(target, (Text){bytes, size * cut / CUTS}, &accepted);
        if (fault || (cut == CUTS && !accepted)) {
            test_fail(__FILE__, __LINE__, "%s, first %zu bytes: %s", path, size * cut / CUTS,
                      fault ? fault : "refused");
        }
    }
}

static void seeds_are_read_and_their_prefixes_do_no_harm(void **state) {
    (void)state;
    glob_t found;
    require(glob("tests/fuzz/seeds/*/*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        replay(found.gl_pathv[i]);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(seeds_are_read_and_their_prefixes_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
