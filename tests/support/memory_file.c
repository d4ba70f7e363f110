#include "tests/support/memory_file.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int memory_file(Text content) {
    int file = memfd_create("input", 0);
    if (file < 0 || (content.size && write(file, content.data, content.size) != (ssize_t)content.size)) {
        abort();
    }
    return file;
}
