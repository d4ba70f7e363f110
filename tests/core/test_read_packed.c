// Compression, archives and the limits.
#include "tests/support/read_cases.h"

#include "core/graph/id_table.h"
#include "core/io/reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <lzma.h>
#include <zstd.h>

static const char EDGES[] = "source,target\na,b\nb,c\n", GRAPH[] = "a~b b~c";

typedef struct {
    int format, filter;
    const char *reading;
} Kind;

static const Kind KINDS[] = {
    {ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, "\"gzip\""},
    {ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_BZIP2, "\"bzip2\""},
    {ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_XZ, "\"xz\""},
    {ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD, "\"zstd\""},
    {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "\"zip\""},
    {ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP, "\"tar+gzip\""},
    {ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_BZIP2, "\"tar+bzip2\""},
};
static const Kind *const GZIP = &KINDS[0], *const ZIP = &KINDS[4];

static la_ssize_t collect(struct archive *archive, void *out, const void *bytes, size_t size) {
    (void)archive;
    return buffer_append(out, bytes, size) ? (la_ssize_t)size : -1;
}

// Every file in `names`, which ends in NULL, holds `content`.
static Buffer pack(Run *run, const Kind *kind, const char *const *names, Text content) {
    Buffer out = {.run = run};
    struct archive *archive = archive_write_new();
    require(archive_write_set_format(archive, kind->format) == ARCHIVE_OK);
    require(archive_write_add_filter(archive, kind->filter) == ARCHIVE_OK);
    archive_write_set_bytes_in_last_block(archive, 1);
    require(archive_write_open(archive, &out, NULL, collect, NULL) == ARCHIVE_OK);
    for (; *names; names++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, *names);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)content.size);
        require(archive_write_header(archive, entry) == ARCHIVE_OK);
        require(archive_write_data(archive, content.data, content.size) == (la_ssize_t)content.size);
        archive_entry_free(entry);
    }
    require(archive_write_free(archive) == ARCHIVE_OK);
    return out;
}

static Buffer pack_one(Run *run, const Kind *kind, Text content) {
    return pack(run, kind, (const char *[]){"g.csv", NULL}, content);
}

static Text bytes_of(const Buffer *buffer) {
    return (Text){buffer->data, buffer->size};
}

static bool read_packed(Run *run, void *buffer) {
    ReadGraph result;
    bool ok = read_text(run, bytes_of(buffer), NULL, &result);
    read_graph_free(&result);
    return ok;
}

static ErrorKind outcome(Buffer *file, size_t memory) {
    Run *run = test_run_new(1);
    run->budget->limit = memory;
    read_packed(run, file);
    ErrorKind kind = run->error.kind;
    test_run_free(run);
    return kind;
}

static void every_packing_is_read(void **state) {
    Run *run = *state;
    for (const Kind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++) {
        Buffer file = pack_one(run, kind, text_of(EDGES));
        check_read_bytes(bytes_of(&file), NULL, GRAPH, kind->reading);
        check_allocation_failures(read_packed, &file);
        buffer_free(&file);
    }
}

static void truncation_and_damage_are_refused(void **state) {
    enum { SHORTEST = 12, EDGE_COUNT = 60 };
    Run *run = *state;
    Buffer text = {.run = run};
    for (int i = 0; i < EDGE_COUNT; i++) {
        buffer_printf(&text, "%d %d\n", i, i * i);
    }
    for (const Kind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++) {
        Buffer file = pack_one(run, kind, bytes_of(&text));
        for (Buffer cut = file; --cut.size >= SHORTEST;) {
            assert_int_equal(outcome(&cut, SIZE_MAX / 4), ERROR_MALFORMED);
        }
        if (kind->filter != ARCHIVE_FILTER_ZSTD) { // libarchive writes it without a checksum
            file.data[file.size / 2] ^= 1;
            assert_int_equal(outcome(&file, SIZE_MAX / 4), ERROR_MALFORMED);
        }
        buffer_free(&file);
    }
    buffer_free(&text);
}

static void gzip_members_join_and_checksums_count(void **state) {
    enum { TRAILER = 8 };
    Run *run = *state;
    Buffer file = pack_one(run, GZIP, text_of("a b\n")), second = pack_one(run, GZIP, text_of("b c\n"));
    buffer_append(&file, second.data, second.size);
    check_read_bytes(bytes_of(&file), NULL, GRAPH, NULL);
    Buffer zipped = pack_one(run, ZIP, bytes_of(&file)), twice = pack_one(run, ZIP, bytes_of(&zipped));
    check_read_bytes(bytes_of(&zipped), NULL, GRAPH, "gzip+zip");
    check_read_bytes(bytes_of(&twice), NULL, "!LIMIT 0 one archive", NULL);
    Buffer tar = pack_one(run, &KINDS[5], text_of(EDGES));
    tar.data[tar.size - TRAILER] ^= 1;
    check_read_bytes(bytes_of(&tar), NULL, "!MALFORMED 0 corrupt", NULL);
    Buffer *all[] = {&file, &second, &zipped, &twice, &tar};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        buffer_free(all[i]);
    }
}

static void a_cut_after_a_whole_stream_is_refused(void **state) {
    for (const Kind *kind = KINDS; kind->format == ARCHIVE_FORMAT_RAW; kind++) {
        Buffer file = pack_one(*state, kind, text_of("a b\n")), second = pack_one(*state, kind, text_of("b c\n"));
        size_t whole = file.size;
        buffer_append(&file, second.data, second.size);
        check_read_bytes(bytes_of(&file), NULL, GRAPH, NULL);
        for (Buffer cut = file; --cut.size > whole;) {
            assert_int_equal(outcome(&cut, SIZE_MAX / 4), ERROR_MALFORMED);
        }
        buffer_append(&file, (char[4]){0}, 4);
        check_read_bytes(bytes_of(&file), NULL, GRAPH, NULL);
        buffer_append_text(&file, "c d\n");
        assert_int_equal(outcome(&file, SIZE_MAX / 4), ERROR_MALFORMED);
        buffer_free(&file);
        buffer_free(&second);
    }
}

static void an_archive_cut_between_entries_is_refused(void **state) {
    enum { TAR_ENTRY = 1024, ZIP_ENTRY = 40 };
    const char *const names[] = {"a.csv", "b.csv", NULL};
    Buffer tar = pack(*state, &(Kind){.format = ARCHIVE_FORMAT_TAR_USTAR}, names, text_of(EDGES));
    check_read_bytes((Text){tar.data, TAR_ENTRY}, NULL, "!MALFORMED 0 truncated", NULL);
    Buffer zip = pack(*state, ZIP, names, text_of(EDGES));
    const char *second = memmem(zip.data + ZIP_ENTRY, zip.size - ZIP_ENTRY, "PK\3\4", 4);
    Buffer wrapped = pack_one(*state, GZIP, (Text){zip.data, second - zip.data});
    check_read_bytes(bytes_of(&wrapped), NULL, "!MALFORMED 0 truncated", NULL);
    buffer_free(&tar);
    buffer_free(&zip);
    buffer_free(&wrapped);
}

static void the_graph_is_picked_from_an_archive(void **state) {
    static const struct {
        const char *names[5], *options, *expected, *reading;
    } cases[] = {
        {{"d/README.md", "d/meta.x", "d/out.x", "__MACOSX/d/._out.x"}, NULL, GRAPH, "\"member\":\"d/out.x\""},
        {{"g.txt", "g.edges"}, NULL, GRAPH, "g.edges"},
        {{"réseau.txt"}, NULL, GRAPH, "réseau.txt"},
        {{"edges.txt", "nodes.csv"}, NULL, "!AMBIGUOUS 0 member=; the archive holds: edges.txt, nodes.csv", NULL},
        {{"d/edges.txt", "nodes.csv"}, "member=edges.txt", GRAPH, "d/edges.txt"},
        {{"a.csv"}, "member=b.csv", "!INVALID 0 a.csv", NULL},
        {{"content.xml"}, NULL, "!MALFORMED 0 save it as xlsx", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        require(setlocale(LC_CTYPE, "C.UTF-8"));
        Buffer file = pack(*state, ZIP, cases[i].names, text_of(EDGES));
        setlocale(LC_CTYPE, "C");
        check_read_bytes(bytes_of(&file), cases[i].options, cases[i].expected, cases[i].reading);
        buffer_free(&file);
    }
}

static Buffer repeated(Run *run, const char *before, const char *piece, size_t count, const char *after) {
    Buffer text = {.run = run};
    size_t size = strlen(piece), total = size * count;
    buffer_append_text(&text, before);
    char *space = buffer_reserve(&text, total);
    require(space && buffer_append_text(&text, piece));
    for (size_t done = size; done < total; done *= 2) {
        memcpy(space + done, space, MIN(done, total - done));
    }
    text.size += total - size;
    buffer_append_text(&text, after);
    return text;
}

static void limits_are_stated(void **state) {
    enum { PAST_A_LINE = MAX_LINE_BYTES + (4 << 20) };
    static const struct {
        const char *before, *piece;
        size_t count;
        const char *after, *expected;
    } cases[] = {
        {"a b\nb ", "é", ID_MAX_BYTES / 2, "x", "!LIMIT 2 4096 bytes"},
        {"{\"edges\": [[1, \"", "x", ID_MAX_BYTES + 1, "\"]]}", "!LIMIT 1 4096 bytes"},
        {"a b\nb ", "x", PAST_A_LINE, "\n", "!LIMIT 2 16 MiB"},
        {"<graphml><!--", "x", PAST_A_LINE, "-->", "!LIMIT 1 16 MiB"},
        {"{\"x\": ", "[", MAX_NESTING, "", "!LIMIT 1 256 levels"},
        {"<graphml>", "<x>", MAX_NESTING, "", "!LIMIT 1 256 levels"},
        {"graph [ ", "x [ ", MAX_NESTING, "", "!LIMIT 1 256 levels"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = repeated(*state, cases[i].before, cases[i].piece, cases[i].count, cases[i].after);
        check_read_bytes(bytes_of(&text), NULL, cases[i].expected, NULL);
        buffer_free(&text);
    }
    Buffer text = repeated(*state, "", "a b\n", 1 << 16, "");
    for (const Kind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++) {
        Buffer file = pack_one(*state, kind, bytes_of(&text));
        check_read_bytes(bytes_of(&file), "max_bytes=131072", "!TOO_LARGE 0 128 KiB", NULL);
        buffer_free(&file);
    }
    check_read_bytes(bytes_of(&text), "max_bytes=262144", "a~b=65536", NULL);
    buffer_free(&text);
}

static void memory_follows_the_graph(void **state) {
    enum { SMALL = 8 << 20, PATH = 1 << 19 };
    Buffer text = repeated(*state, "a b\n", "# a comment that takes up room in the file only\n", 1 << 18, "");
    require(text.size > SMALL);
    assert_int_equal(outcome(&text, SMALL), ERROR_NONE);
    text.size = 0;
    buffer_append_text(&text, "2147483647 0\n4000000000 2000000000\n");
    assert_int_equal(outcome(&text, SMALL / 16), ERROR_NONE);
    for (int i = 0; i < PATH; i++) {
        buffer_printf(&text, "%d %d\n", i, i + 1);
    }
    assert_int_equal(outcome(&text, SMALL), ERROR_MEMORY);
    buffer_free(&text);
}

// Both have a dictionary of 256 MiB, as `zstd --long=28` does on a pipe.
static Buffer pack_widely(Run *run, bool xz, Text content) {
    enum { DICTIONARY_BITS = 28, ROOM = 1 << 20 };
    Buffer out = {.run = run};
    require(buffer_reserve(&out, ROOM));
    if (xz) {
        lzma_options_lzma options;
        lzma_lzma_preset(&options, 0);
        lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
        uint8_t *bytes = (uint8_t *)out.data, *block = bytes + LZMA_STREAM_HEADER_SIZE;
        require(lzma_stream_buffer_encode(filters, LZMA_CHECK_NONE, NULL, (const uint8_t *)content.data, content.size,
                                          bytes, &out.size, ROOM) == LZMA_OK);
        size_t header = 4 * (size_t)block[0];
        uint8_t *filter = memmem(block, header, "\x21\x01", 2);
        filter[2] = 2 * (DICTIONARY_BITS - 12);
        uint32_t check = htole32(lzma_crc32(block, header, 0));
        memcpy(block + header, &check, sizeof check);
        return out;
    }
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, 0);
    out.size = ZSTD_compress2(context, out.data, ROOM, content.data, content.size);
    ZSTD_freeCCtx(context);
    require(!ZSTD_isError(out.size));
    out.data[5] = (char)((DICTIONARY_BITS - 10) << 3);
    return out;
}

static void a_dictionary_costs_what_the_file_fills(void **state) {
    enum { SMALL = 8 << 20 };
    Buffer text = repeated(*state, EDGES, "# a comment that takes up room in the dictionary only\n", 1 << 18, "");
    for (int xz = 0; xz < 2; xz++) {
        Buffer brief = pack_widely(*state, xz, text_of(EDGES)), lengthy = pack_widely(*state, xz, bytes_of(&text));
        assert_int_equal(outcome(&brief, SMALL), ERROR_NONE);
        assert_int_equal(outcome(&lengthy, SMALL), ERROR_MEMORY);
        assert_int_equal(outcome(&lengthy, 4 * (size_t)SMALL), ERROR_NONE);
        buffer_free(&brief);
        buffer_free(&lengthy);
    }
    buffer_free(&text);
}

static void other_encodings_need_their_name(void **state) {
    (void)state;
    static const char wide[] = "\xff\xfe"
                               "a\0,\0b\0\n\0b\0,\0c\0";
    check_read_bytes((Text){wide, sizeof wide - 1}, NULL, "!MALFORMED 1 encoding=UTF-16", NULL);
    check_read_bytes((Text){wide, sizeof wide - 1}, "encoding=UTF-16", GRAPH, NULL);
    check_read_bytes((Text){wide, sizeof wide - 2}, "encoding=UTF-16", "!MALFORMED 2 not valid UTF-16", NULL);
    check_read_bytes((Text){"a,b\nb\0,c\n", 9}, NULL, "!MALFORMED 2 NUL", NULL);
    check_read_bytes(text_of("<?xml version='1.0' encoding='ISO-8859-1'?><graphml><node id='\xe9'/></graphml>"), NULL,
                     "é", NULL);
}

static void a_cancelled_run_reads_nothing(void **state) {
    (void)state;
    Run *run = test_run_new(2);
    ReadGraph result;
    run_cancel(run);
    require(!read_text(run, text_of(EDGES), NULL, &result) && run->error.kind == ERROR_CANCELLED && !result.reading);
    test_run_free(run);
}

static int start(void **state) {
    *state = test_run_new(1);
    return 0;
}

static int finish(void **state) {
    test_run_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_packing_is_read),
        cmocka_unit_test(truncation_and_damage_are_refused),
        cmocka_unit_test(gzip_members_join_and_checksums_count),
        cmocka_unit_test(the_graph_is_picked_from_an_archive),
        cmocka_unit_test(a_cut_after_a_whole_stream_is_refused),
        cmocka_unit_test(an_archive_cut_between_entries_is_refused),
        cmocka_unit_test(a_dictionary_costs_what_the_file_fills),
        cmocka_unit_test(limits_are_stated),
        cmocka_unit_test(memory_follows_the_graph),
        cmocka_unit_test(other_encodings_need_their_name),
        cmocka_unit_test(a_cancelled_run_reads_nothing),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
