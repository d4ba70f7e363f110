#include "tests/support/zip_parts.h"

#include "core/io/words.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>

Text zip_parts(Text text) {
    char *bytes = NULL, path[64];
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_zip_set_compression_store(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_FILE(archive, out);
    while (text_starts_with(text, "@@")) {
        Text name = text_from(text_take_line(&text), strlen("@@"));
        const char *next = memmem(text.data, text.size, "@@", strlen("@@"));
        size_t length = next ? (size_t)(next - text.data) : text.size;
        snprintf(path, sizeof path, "%.*s", (int)name.size, name.data);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, path[0] ? path : "unnamed");
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)length);
        if (archive_write_header(archive, entry) == ARCHIVE_OK) {
            archive_write_data(archive, text.data, length);
        }
        archive_entry_free(entry);
        text = text_from(text, length);
    }
    archive_write_free(archive);
    fclose(out);
    return (Text){bytes, size};
}
