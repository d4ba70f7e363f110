// zstd, bzip2, xz, zip and tar, through libarchive. Each layer enables only the one reader that its first bytes name.
#include "core/base/util.h"
#include "core/io/bytes/members.h"
#include "core/io/bytes/stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <unistd.h>

struct Packing {
    const char *name;
    size_t offset;
    Text magic;
    int (*enable)(struct archive *archive);
    bool archive;
};

static const Packing PACKINGS[] = {
    {"zstd", 0, {"\x28\xb5\x2f\xfd", 4}, archive_read_support_filter_zstd, false},
    {"zstd", 0, {"\x50\x2a\x4d\x18", 4}, archive_read_support_filter_zstd, false}, // pzstd's skippable frame
    {"bzip2", 4, {"1AY&SY", 6}, archive_read_support_filter_bzip2, false},
    {"xz", 0, {"\xfd\x37zXZ\0", 6}, archive_read_support_filter_xz, false},
    {"zip", 0, {"PK\3\4", 4}, archive_read_support_format_zip_streamable, true},
    {"tar", 257, {"ustar\0", 6}, archive_read_support_format_tar, true},
    {"tar", 257, {"ustar  \0", 8}, archive_read_support_format_tar, true},
};

const Packing *packing_detect(Text head) {
    for (const Packing *packing = PACKINGS; packing < PACKINGS + COUNT_OF(PACKINGS); packing++) {
        if (head.size >= packing->offset + packing->magic.size &&
            memcmp(head.data + packing->offset, packing->magic.data, packing->magic.size) == 0) {
            return packing;
        }
    }
    return NULL;
}

bool packing_is_archive(const Packing *packing) {
    return packing->archive;
}

typedef struct {
    Stream stream;
    struct archive *archive;
    locale_t utf8;    // libarchive gives names in the thread's locale
    const char *path; // of the current entry; NULL if it is no regular file
    char input[STREAM_BLOCK];
} Unpacker;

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
    if (unpacker->utf8) {
        freelocale(unpacker->utf8);
    }
}

// A zip at the top is read by its directory, whose absence shows truncation.
static bool start(Unpacker *unpacker, const Packing *packing, int file) {
    struct archive *archive = unpacker->archive;
    if (packing->enable == archive_read_support_format_zip_streamable && !unpacker->stream.below->below) {
        return archive_read_support_format_zip_seekable(archive) == ARCHIVE_OK && lseek(file, 0, SEEK_SET) == 0 &&
               archive_read_open_fd(archive, file, STREAM_BLOCK) == ARCHIVE_OK;
    }
    return packing->enable(archive) == ARCHIVE_OK &&
           (packing->archive || archive_read_support_format_raw(archive) == ARCHIVE_OK) &&
           archive_read_open(archive, unpacker, NULL, read_below, NULL) == ARCHIVE_OK &&
           (packing->archive || archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE);
}

static Unpacker *unpacker_new(Stream *below, const Packing *packing, int file) {
    Unpacker *unpacker = stream_new(below, sizeof *unpacker);
    if (!unpacker) {
        return NULL;
    }
    unpacker->stream.name = packing->name;
    unpacker->stream.fill = fill;
    unpacker->stream.release = release;
    unpacker->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    unpacker->archive = archive_read_new();
    if (unpacker->archive ? start(unpacker, packing, file) || fail_corrupt(unpacker)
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
    return found ? run_ok(unpacker->stream.run) : status != ARCHIVE_EOF && fail_corrupt(unpacker);
}

bool archive_choose(Stream *below, const Packing *packing, int file, const char *wanted, Member *out) {
    Run *run = below->run;
    Unpacker *unpacker = unpacker_new(below, packing, file);
    if (!unpacker) {
        return false;
    }
    Members members = {.wanted = wanted};
    for (size_t index = 0; next_entry(unpacker); index++) {
        if (unpacker->path) {
            members_offer(&members, index, unpacker->path);
        }
    }
    // The checksum of a compressed tar comes after its last entry.
    for (size_t size = 1; size && below->below && run_ok(run);) {
        stream_read(below, unpacker->input, sizeof unpacker->input, &size);
    }
    stream_close(&unpacker->stream);
    return run_ok(run) && members_choose(run, &members, out);
}

Stream *stream_unpack(Stream *below, const Packing *packing, int file, size_t member) {
    Unpacker *unpacker = unpacker_new(below, packing, file);
    for (size_t index = 0; unpacker && index <= member; index++) {
        if (!next_entry(unpacker)) {
            fail_corrupt(unpacker);
            stream_close(&unpacker->stream);
            return NULL;
        }
    }
    return (Stream *)unpacker;
}
