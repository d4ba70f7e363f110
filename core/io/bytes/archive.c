// zip and tar, through libarchive. Each layer enables only the one reader that its first bytes name.
#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/io/bytes/members.h"
#include "core/io/bytes/stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <unistd.h>

enum { LARGEST_PPMD_MODEL = 256 << 20 };

typedef struct {
    Stream stream;
    struct archive *archive;
    locale_t utf8;    // libarchive gives names in the thread's locale
    const char *path; // of the current entry; NULL if it is no regular file
    off_t offset;     // in the file, if a zip is read by its directory
    void *model;      // never touched: it stands in the budget for the PPMd decoder's own
    char input[STREAM_BLOCK];
} Unpacker;

static bool is_tar(const Unpacker *unpacker) {
    return strcmp(unpacker->stream.name, "tar") == 0;
}

static bool fail_corrupt(Unpacker *unpacker) {
    const char *cause = archive_error_string(unpacker->archive);
    return run_fail(unpacker->stream.run, ERROR_MALFORMED,
                    "the %s data is truncated, corrupt or of an unsupported kind (%s); fetch or pack the file again",
                    unpacker->stream.name, excerpt(text_of(cause ? cause : "no detail")).text);
}

static la_ssize_t read_below(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    Unpacker *unpacker = context;
    size_t size = 0;
    *bytes = unpacker->input;
    return stream_read(unpacker->stream.below, unpacker->input, sizeof unpacker->input, &size) ? (la_ssize_t)size : -1;
}

// Several members of a zip may be open at once, so each keeps its own place in the file.
static la_ssize_t read_file(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    Unpacker *unpacker = context;
    *bytes = unpacker->input;
    ssize_t got = pread(unpacker->stream.input->file, unpacker->input, sizeof unpacker->input, unpacker->offset);
    unpacker->offset += MAX(got, 0);
    return got;
}

static la_int64_t seek_file(struct archive *archive, void *context, la_int64_t offset, int whence) {
    (void)archive;
    Unpacker *unpacker = context;
    off_t base = whence == SEEK_END   ? lseek(unpacker->stream.input->file, 0, SEEK_END)
                 : whence == SEEK_CUR ? unpacker->offset
                                      : 0;
    return base < 0 || __builtin_add_overflow(base, offset, &unpacker->offset) || unpacker->offset < 0
               ? ARCHIVE_FATAL
               : unpacker->offset;
}

// A bad CRC in a zip arrives as a mere warning, so every negative result is fatal.
static bool fill(Stream *stream, char *out, size_t capacity, size_t *size) {
    Unpacker *unpacker = (Unpacker *)stream;
    la_ssize_t got = archive_read_data(unpacker->archive, out, capacity);
    *size = MAX(got, 0);
    return got >= 0 || fail_corrupt(unpacker);
}

static void release(Stream *stream) {
    Unpacker *unpacker = (Unpacker *)stream;
    archive_read_free(unpacker->archive);
    memory_free(unpacker->model);
    if (unpacker->utf8) {
        freelocale(unpacker->utf8);
    }
}

// A zip at the top is read by its directory, whose absence shows truncation.
static bool start(Unpacker *unpacker) {
    struct archive *archive = unpacker->archive;
    if (!is_tar(unpacker) && !unpacker->stream.below->below) {
        return archive_read_support_format_zip_seekable(archive) == ARCHIVE_OK &&
               archive_read_set_seek_callback(archive, seek_file) == ARCHIVE_OK &&
               archive_read_open(archive, unpacker, NULL, read_file, NULL) == ARCHIVE_OK;
    }
    return (is_tar(unpacker) ? archive_read_support_format_tar : archive_read_support_format_zip_streamable)(archive) ==
               ARCHIVE_OK &&
           archive_read_open(archive, unpacker, NULL, read_below, NULL) == ARCHIVE_OK;
}

static Unpacker *unpacker_new(Stream *below, const Packing *packing) {
    Unpacker *unpacker = stream_new(below, sizeof *unpacker);
    if (!unpacker) {
        return NULL;
    }
    unpacker->stream.name = packing->name;
    unpacker->stream.fill = fill;
    unpacker->stream.release = release;
    unpacker->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    unpacker->archive = archive_read_new();
    if (unpacker->archive ? start(unpacker) || fail_corrupt(unpacker)
                          : run_fail(unpacker->stream.run, ERROR_MEMORY, "libarchive could not start")) {
        return unpacker;
    }
    stream_close(&unpacker->stream);
    return NULL;
}

// False at the end, too. A warning here is only about a name's encoding.
static bool next_entry(Unpacker *unpacker) {
    struct archive_entry *entry = NULL;
    locale_t before = uselocale(unpacker->utf8);
    int status = archive_read_next_header(unpacker->archive, &entry);
    bool found = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    unpacker->path = NULL;
    if (found && archive_entry_filetype(entry) == AE_IFREG) {
        const char *path = archive_entry_pathname(entry);
        unpacker->path = path ? path : "?";
    }
    uselocale(before);
    // libarchive also takes a tar to end where it is cut between two entries, without the closing block of zeros.
    bool closed = status == ARCHIVE_EOF && (!is_tar(unpacker) || archive_filter_bytes(unpacker->archive, 0) >
                                                                     archive_read_header_position(unpacker->archive));
    return found ? run_ok(unpacker->stream.run) : !closed && fail_corrupt(unpacker);
}

// libarchive names a zip entry's method, as in "ZIP 6.3 (lzma)", but does not tell the size of its dictionary.
static bool note_method(Unpacker *unpacker) {
    const char *method = archive_format_name(unpacker->archive);
    if (strstr(method, "lzma") || strstr(method, "xz") || strstr(method, "zstd")) {
        unpacker->stream.dictionary = UINT32_MAX;
    }
    if (!strstr(method, "ppmd")) {
        return true;
    }
    unpacker->model = memory_alloc(unpacker->stream.run, LARGEST_PPMD_MODEL, 1);
    return unpacker->model != NULL;
}

bool archive_list(Stream *below, const Packing *packing, Members *members) {
    Run *run = below->run;
    Unpacker *unpacker = unpacker_new(below, packing);
    if (!unpacker) {
        return false;
    }
    for (size_t index = 0; next_entry(unpacker); index++) {
        if (unpacker->path) {
            members_offer(members, index, unpacker->path);
        }
    }
    // The checksum of a compressed tar comes after its last entry.
    for (size_t size = 1; size && below->below && run_ok(run);) {
        stream_read(below, unpacker->input, sizeof unpacker->input, &size);
    }
    stream_close(&unpacker->stream);
    return run_ok(run);
}

Stream *stream_unpack(Stream *below, const Packing *packing, size_t member) {
    Unpacker *unpacker = unpacker_new(below, packing);
    for (size_t index = 0; unpacker && index <= member; index++) {
        if (!next_entry(unpacker)) {
            fail_corrupt(unpacker);
            stream_close(&unpacker->stream);
            return NULL;
        }
    }
    if (unpacker && !note_method(unpacker)) {
        stream_close(&unpacker->stream);
        return NULL;
    }
    return (Stream *)unpacker;
}
