#include "core/io/bytes/stream.h"

#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/io/bytes/members.h"
#include "core/io/reading.h"
#include "core/io/words.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LAYERS = 4 };

static const double SHARE_OF_READING = 0.7; // of the progress; building the graph is the rest

void *stream_new(Stream *below, size_t size) {
    Stream *stream = memory_zeroed(below->run, 1, size);
    if (stream) {
        *stream = (Stream){.run = below->run, .input = below->input, .below = below, .limit = below->limit};
    } else {
        stream_close(below);
    }
    return stream;
}

void stream_close(Stream *stream) {
    while (stream) {
        Stream *below = stream->below;
        if (stream->release) {
            stream->release(stream);
        }
        budget_refund(stream->run->budget, stream->charged);
        memory_free(stream->head_space);
        memory_free(stream);
        stream = below;
    }
}

static bool charge_dictionary(Stream *stream) {
    size_t filled = MIN(stream->dictionary, stream->produced);
    if (filled > stream->charged && !budget_charge(stream->run->budget, filled - stream->charged)) {
        return run_fail(stream->run, ERROR_MEMORY,
                        "the %s decoder's dictionary does not fit in the memory budget of %s; raise --memory, or "
                        "compress the file with gzip",
                        stream->name, memory_describe(stream->run->budget->limit).text);
    }
    stream->charged = filled;
    return true;
}

bool stream_read(Stream *stream, char *out, size_t capacity, size_t *size) {
    *size = MIN(capacity, stream->head.size);
    if (*size) {
        memcpy(out, stream->head.data, *size);
        stream->head = (Text){stream->head.data + *size, stream->head.size - *size};
    }
    while (*size < capacity && !stream->ended) {
        size_t got = 0;
        if (!run_ok(stream->run) || !stream->fill(stream, out + *size, capacity - *size, &got)) {
            return false;
        }
        *size += got;
        stream->ended = got == 0;
        stream->produced += got;
        stream->input->bytes += got;
        if (stream->produced > stream->limit) {
            return run_fail(stream->run, ERROR_TOO_LARGE, "the file%s is larger than the limit of %s (--max-upload)",
                            stream->below ? ", once unpacked," : "", memory_describe(stream->limit).text);
        }
        if (!charge_dictionary(stream)) {
            return false;
        }
    }
    return true;
}

bool stream_peek(Stream *stream, Text *head) {
    if (!stream->head_space) {
        size_t size = 0;
        stream->head_space = memory_alloc(stream->run, STREAM_BLOCK, 1);
        if (!stream->head_space || !stream_read(stream, stream->head_space, STREAM_BLOCK, &size)) {
            return false;
        }
        stream->head = (Text){stream->head_space, size};
    }
    *head = stream->head;
    return true;
}

typedef struct {
    Stream stream;
    off_t size;
} FileStream;

static bool fill_from_file(Stream *stream, char *out, size_t capacity, size_t *size) {
    const FileStream *source = (FileStream *)stream;
    ssize_t got;
    do {
        got = pread(stream->input->file, out, capacity, (off_t)stream->produced);
    } while (got < 0 && errno == EINTR);
    if (got < 0) {
        return run_fail_errno(stream->run, "read the file");
    }
    *size = got;
    run_progress(stream->run, SHARE_OF_READING * MIN(1, stream->produced / (source->size + 1.0)));
    return true;
}

static Stream *stream_of_file(Input *input) {
    Run *run = input->run;
    uint64_t limit = input->options->max_bytes ? input->options->max_bytes : UINT64_MAX;
    struct stat status;
    if (fstat(input->file, &status) != 0) {
        run_fail_errno(run, "read the file");
        return NULL;
    }
    FileStream *source = memory_alloc(run, 1, sizeof *source);
    if (source) {
        *source = (FileStream){{.run = run, .input = input, .fill = fill_from_file, .limit = limit}, status.st_size};
    }
    return (Stream *)source;
}

static const Packing PACKINGS[] = {
    {"gzip", 0, {"\x1f\x8b", 2}, &GZIP_CODEC},
    {"zstd", 0, {"\x28\xb5\x2f\xfd", 4}, &ZSTD_CODEC},
    {"zstd", 0, {"\x50\x2a\x4d\x18", 4}, &ZSTD_CODEC}, // pzstd's skippable frame
    {"bzip2", 4, {"1AY&SY", 6}, &BZIP2_CODEC},
    {"xz", 0, {"\xfd\x37zXZ\0", 6}, &XZ_CODEC},
    {"zip", 0, {"PK\3\4", 4}, NULL},
    {"tar", 257, {"ustar\0", 6}, NULL},
    {"tar", 257, {"ustar  \0", 8}, NULL},
};

static const Packing *packing_detect(Text head) {
    for (const Packing *packing = PACKINGS; packing < PACKINGS + COUNT_OF(PACKINGS); packing++) {
        if (head.size >= packing->offset + packing->magic.size &&
            memcmp(head.data + packing->offset, packing->magic.data, packing->magic.size) == 0) {
            return packing;
        }
    }
    return NULL;
}

// Unpacks layers until plain bytes show. If no member is chosen yet, an archive is listed instead, which uses up the
// layers; the result is then NULL.
static Stream *unpack_layers(Input *input, Members *members) {
    Stream *stream = stream_of_file(input);
    bool in_archive = false;
    Text head;
    for (unsigned layers = 0; stream && stream_peek(stream, &head); layers++) {
        const Packing *packing = packing_detect(head);
        if (!packing) {
            return stream;
        }
        bool archive = !packing->codec;
        if (layers == MAX_LAYERS || (archive && in_archive)) {
            run_record(stream->run, ERROR_LIMIT, 0,
                       "the file is packed past the limit of one archive and %d layers in all; unpack it first",
                       MAX_LAYERS);
            break;
        }
        if (archive && !members->chosen) {
            archive_list(stream, packing, members);
            return NULL;
        }
        in_archive |= archive;
        stream = archive ? stream_unpack(stream, packing, members->chosen->index) : stream_decompress(stream, packing);
    }
    stream_close(stream);
    return NULL;
}

static bool note_layers(const Stream *stream, json_t *reading) {
    Buffer names = {.run = stream->run};
    for (; stream; stream = stream->below) {
        if (stream->name) {
            buffer_printf(&names, "%s%s", names.size ? "+" : "", stream->name);
        }
    }
    bool ok = run_ok(names.run) &&
              (names.size == 0 || reading_text(names.run, reading, "compression", (Text){names.data, names.size}));
    buffer_free(&names);
    return ok;
}

Stream *stream_open_part(Input *input, const char *path) {
    Members members = {.wanted = path};
    stream_close(unpack_layers(input, &members));
    members.chosen = &members.last[MEMBER_FULL_NAME];
    return run_ok(input->run) && members.counts[MEMBER_FULL_NAME] ? unpack_layers(input, &members) : NULL;
}

Stream *stream_open(Input *input, Container *container) {
    Run *run = input->run;
    const ReadOptions *options = input->options;
    json_t *reading = input->reading;
    Members members = {.wanted = options->member};
    Stream *stream = unpack_layers(input, &members);
    *container = run_ok(run) ? members.container : CONTAINER_NONE;
    if (!stream && run_ok(run) && *container == CONTAINER_NONE && members_choose(input, &members)) {
        stream = unpack_layers(input, &members);
    }
    if (stream && note_layers(stream, reading) && members.chosen) {
        reading_text(run, reading, "member", text_of(members.chosen->name.text));
    }
    if (stream && options->encoding && reading_text(run, reading, "encoding", text_of(options->encoding))) {
        stream = stream_transcode(stream, options->encoding);
    }
    if (!run_ok(run)) {
        stream_close(stream);
        return NULL;
    }
    return stream;
}

bool member_is_unused(const ReadOptions *options, const json_t *reading) {
    return options->member && !json_object_get(reading, "member");
}

bool fail_unused_member(Run *run) {
    return run_fail(
        run, ERROR_INVALID,
        "member= picks a file from a zip or tar archive or a sheet from a workbook, and this is none of them");
}
