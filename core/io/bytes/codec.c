#include "core/io/bytes/codec.h"

#include "core/base/memory.h"
#include "core/io/bytes/stream.h"
#include "core/io/words.h"

#include <zstd_errors.h>

static void advance(Decoder *decoder, size_t unread, size_t room) {
    decoder->input = text_from(decoder->input, decoder->input.size - unread);
    decoder->output += decoder->room - room;
    decoder->room = room;
}

static void deallocate(void *run, void *block) {
    (void)run;
    memory_free(block);
}

static void *gzip_allocate(void *run, unsigned count, unsigned size) {
    return memory_alloc(run, count, size);
}

static bool gzip_start(Decoder *decoder) {
    enum { GZIP_WINDOW_BITS = MAX_WBITS + 16 };
    decoder->gzip = (z_stream){.zalloc = gzip_allocate, .zfree = deallocate, .opaque = decoder->run};
    return inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) == Z_OK;
}

static Step gzip_step(Decoder *decoder) {
    z_stream *state = &decoder->gzip;
    state->next_in = (Bytef *)decoder->input.data;
    state->avail_in = decoder->input.size;
    state->next_out = (Bytef *)decoder->output;
    state->avail_out = decoder->room;
    int status = inflate(state, Z_NO_FLUSH);
    advance(decoder, state->avail_in, state->avail_out);
    return status == Z_STREAM_END ? STEP_END : status == Z_OK || status == Z_BUF_ERROR ? STEP_MORE : STEP_CORRUPT;
}

static void gzip_stop(Decoder *decoder) {
    inflateEnd(&decoder->gzip);
}

static void *bzip2_allocate(void *run, int count, int size) {
    return memory_alloc(run, count, size);
}

static bool bzip2_start(Decoder *decoder) {
    decoder->bzip2 = (bz_stream){.bzalloc = bzip2_allocate, .bzfree = deallocate, .opaque = decoder->run};
    return BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK;
}

static Step bzip2_step(Decoder *decoder) {
    bz_stream *state = &decoder->bzip2;
    state->next_in = (char *)decoder->input.data;
    state->avail_in = decoder->input.size;
    state->next_out = decoder->output;
    state->avail_out = decoder->room;
    int status = BZ2_bzDecompress(state);
    advance(decoder, state->avail_in, state->avail_out);
    return status == BZ_STREAM_END ? STEP_END : status == BZ_OK ? STEP_MORE : STEP_CORRUPT;
}

static void bzip2_stop(Decoder *decoder) {
    BZ2_bzDecompressEnd(&decoder->bzip2);
}

static bool xz_start(Decoder *decoder) {
    decoder->xz = (lzma_stream)LZMA_STREAM_INIT;
    return lzma_stream_decoder(&decoder->xz, UINT64_MAX, 0) == LZMA_OK;
}

static Step xz_step(Decoder *decoder) {
    lzma_stream *state = &decoder->xz;
    state->next_in = (const uint8_t *)decoder->input.data;
    state->avail_in = decoder->input.size;
    state->next_out = (uint8_t *)decoder->output;
    state->avail_out = decoder->room;
    lzma_ret status = lzma_code(state, LZMA_RUN);
    advance(decoder, state->avail_in, state->avail_out);
    decoder->dictionary = lzma_memusage(state);
    return status == LZMA_STREAM_END                       ? STEP_END
           : status == LZMA_OK || status == LZMA_BUF_ERROR ? STEP_MORE
           : status == LZMA_MEM_ERROR                      ? STEP_NO_MEMORY
                                                           : STEP_CORRUPT;
}

static void xz_stop(Decoder *decoder) {
    lzma_end(&decoder->xz);
}

static bool zstd_start(Decoder *decoder) {
    decoder->zstd = ZSTD_createDCtx();
    int widest = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    return decoder->zstd && !ZSTD_isError(ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, widest));
}

static Step zstd_step(Decoder *decoder) {
    ZSTD_inBuffer input = {decoder->input.data, decoder->input.size, 0};
    ZSTD_outBuffer output = {decoder->output, decoder->room, 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &output, &input);
    advance(decoder, input.size - input.pos, output.size - output.pos);
    decoder->dictionary = ZSTD_sizeof_DCtx(decoder->zstd);
    if (ZSTD_isError(status)) {
        return ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation ? STEP_NO_MEMORY : STEP_CORRUPT;
    }
    return status ? STEP_MORE : STEP_END;
}

static void zstd_stop(Decoder *decoder) {
    ZSTD_freeDCtx(decoder->zstd);
}

const Codec GZIP_CODEC = {gzip_start, gzip_step, gzip_stop};
const Codec BZIP2_CODEC = {bzip2_start, bzip2_step, bzip2_stop};
const Codec XZ_CODEC = {xz_start, xz_step, xz_stop};
const Codec ZSTD_CODEC = {zstd_start, zstd_step, zstd_stop};
