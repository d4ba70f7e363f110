#include "server/data/file_bundle.h"

#include "core/base/memory.h"
#include "server/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

_Static_assert(sizeof(Array) == 48 && offsetof(Array, rows) == 32 && offsetof(Array, row_bytes) == 40,
               "an Array is its own header");

typedef uint64_t Checksum;

static Array header_of(const Array *array) {
    Array header = {.rows = array->rows, .row_bytes = array->row_bytes};
    memcpy(header.name, array->name, strlen(array->name));
    return header;
}

static bool write_array(Sink *sink, const Array *array, RowSource source) {
    int file = ((FileSink *)sink)->file;
    Array header = header_of(array);
    bool ok = files_write(sink->run, file, &header, sizeof header);
    for (size_t chunk = 0; ok && chunk < array_chunks(array); chunk++) {
        const void *bytes = source_chunk(source, array, chunk);
        size_t size = array_chunk_bytes(array, chunk);
        Checksum sum = bytes ? XXH3_64bits(bytes, size) : 0;
        ok = run_ok(sink->run) && files_write(sink->run, file, bytes, size) &&
             files_write(sink->run, file, &sum, sizeof sum);
    }
    return ok;
}

FileSink file_sink(Run *run, int file) {
    return (FileSink){{run, write_array}, file};
}

bool file_sink_finish(FileSink *sink) {
    return run_ok(sink->sink.run) && files_write(sink->sink.run, sink->file, &(Array){0}, sizeof(Array));
}

typedef struct {
    int file;
    size_t starts[BUNDLE_MAX_ARRAYS]; // of each array's first chunk
} Layout;

static bool report_damage(Run *run, const char *what) {
    return run_fail(run, ERROR_MALFORMED, "the arrays are damaged: %s", what);
}

static bool read_chunk(const Bundle *bundle, const Array *array, size_t chunk, void *out) {
    const Layout *layout = bundle->source;
    size_t size = array_chunk_bytes(array, chunk);
    Checksum sum = 0;
    size_t start =
        layout->starts[array - bundle->directory.arrays] + array_chunk_offset(array, chunk) + chunk * sizeof sum;
    ssize_t got = preadv(layout->file, (struct iovec[]){{out, size}, {&sum, sizeof sum}}, 2, (off_t)start);
    if (got < 0) {
        return run_fail_errno(bundle->run, "read from the disk");
    }
    return ((size_t)got == size + sizeof sum && XXH3_64bits(out, size) == sum) ||
           report_damage(bundle->run, "a chunk fails its checksum");
}

static bool read_layout(Bundle *bundle, Layout *layout, size_t size) {
    Directory *directory = &bundle->directory;
    for (size_t position = 0;;) {
        Array array;
        if (pread(layout->file, &array, sizeof array, (off_t)position) != sizeof array) {
            return report_damage(bundle->run, "they are cut short");
        }
        position += sizeof array;
        if (!array.name[0]) {
            return position == size || report_damage(bundle->run, "something follows their end");
        }
        if (array.name[ARRAY_NAME_SIZE - 1] || bundle_find(bundle, array.name) || array.row_bytes == 0 ||
            array.row_bytes > CHUNK_BYTES || directory->count == BUNDLE_MAX_ARRAYS) {
            return report_damage(bundle->run, "a header is wrong");
        }
        if (array.rows > size / array.row_bytes) {
            return report_damage(bundle->run, "they are cut short");
        }
        layout->starts[directory->count] = position;
        directory->arrays[directory->count++] = array;
        position += array.rows * array.row_bytes + array_chunks(&array) * sizeof(Checksum);
    }
}

static void close_bundle(Bundle *bundle) {
    close(((Layout *)bundle->source)->file);
    memory_free(bundle->source);
}

bool file_bundle_open(Run *run, int file, Bundle *out) {
    *out = (Bundle){0};
    struct stat status;
    if (fstat(file, &status) != 0) {
        return run_fail_errno(run, "read from the disk");
    }
    Layout *layout = memory_alloc(run, 1, sizeof *layout);
    if (!layout) {
        return false;
    }
    layout->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    *out = (Bundle){.run = run, .source = layout, .read_chunk = read_chunk, .close = close_bundle};
    if ((layout->file < 0 && !run_fail_errno(run, "read from the disk")) ||
        !read_layout(out, layout, (size_t)status.st_size)) {
        bundle_close(out);
        return false;
    }
    return true;
}

bool bundle_stream_next(void *context, Buffer *out, bool *finished) {
    BundleStream *stream = context;
    const Bundle *bundle = stream->bundle;
    *finished = stream->array == bundle->directory.count;
    if (*finished) {
        return buffer_append(out, &(Array){0}, sizeof(Array));
    }
    const Array *array = &bundle->directory.arrays[stream->array];
    if (stream->chunk == 0) {
        Array header = header_of(array);
        buffer_append(out, &header, sizeof header);
    }
    if (array->rows) {
        size_t size = array_chunk_bytes(array, stream->chunk);
        char *bytes = buffer_reserve(out, size + sizeof(Checksum));
        if (!bytes || !bundle->read_chunk(bundle, array, stream->chunk, bytes)) {
            return false;
        }
        out->size += size;
        buffer_append(out, &(Checksum){XXH3_64bits(bytes, size)}, sizeof(Checksum));
    }
    if (++stream->chunk >= array_chunks(array)) {
        *stream = (BundleStream){bundle, stream->array + 1, 0};
    }
    return run_ok(out->run);
}
