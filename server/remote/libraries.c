#include "server/remote/libraries.h"

#include <dlfcn.h>
#include <string.h>

#define QUOTED(text) #text
#define AS_TEXT(macro) QUOTED(macro)
#define NAME_OF(name) #name,

NatsLibrary libnats;
CurlLibrary libcurl;

// `table` has a pointer for each name, in order.
static bool load(Run *run, const char *file, const char *const *names, void *table) {
    void *library = dlopen(file, RTLD_NOW);
    for (size_t i = 0; library && names[i]; i++) {
        void *function = dlsym(library, names[i]);
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
        library = function ? library : NULL;
    }
    return library ||
           run_fail(run, ERROR_IO, "--queue needs %s; install the package that has it (%s)", file, dlerror());
}

bool libraries_load_nats(Run *run) {
    return load(run, "libnats.so." AS_TEXT(NATS_VERSION_MAJOR) "." AS_TEXT(NATS_VERSION_MINOR),
                (const char *[]){NATS_FUNCTIONS(NAME_OF) NULL}, &libnats);
}

bool libraries_load_curl(Run *run) {
    return load(run, "libcurl.so.4", (const char *[]){CURL_FUNCTIONS(NAME_OF) NULL}, &libcurl) &&
           (libcurl.curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
            run_fail(run, ERROR_IO, "cannot start libcurl"));
}
