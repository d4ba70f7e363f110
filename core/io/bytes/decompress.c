// A compressed file is one or more whole streams, with nothing but zeros between and after them.
#include "core/base/util.h"
#include "core/io/bytes/codec.h"
#include "core/io/bytes/stream.h"
#include "core/io/words.h"

enum { LARGEST_STEP = 1 << 20 };

typedef struct {
    Stream stream;
    const Codec *codec;
    Decoder decoder;
    bool in_stream, drained;
    char input[STREAM_BLOCK];
} Decompressor;

static void release(Stream *stream) {
    Decompressor *layer = (Decompressor *)stream;
    if (layer->in_stream) {
        layer->codec->stop(&layer->decoder);
    }
    layer->in_stream = false;
}

static bool fail_memory(const Stream *stream) {
    return run_fail(stream->run, ERROR_MEMORY, "the machine has no memory for the %s decoder", stream->name);
}

static bool decode_some(Decompressor *layer) {
    Stream *stream = &layer->stream;
    Decoder *decoder = &layer->decoder;
    if (!layer->in_stream) {
        layer->in_stream = true;
        if (!layer->codec->start(decoder)) {
            return fail_memory(stream);
        }
    }
    size_t room = decoder->room;
    Step step = layer->codec->step(decoder);
    stream->dictionary = MAX(stream->dictionary, decoder->dictionary);
    if (step == STEP_END) {
        release(stream);
        return true;
    }
    if (step == STEP_NO_MEMORY) {
        return fail_memory(stream);
    }
    return (step == STEP_MORE && (!layer->drained || decoder->room < room)) ||
           run_fail(stream->run, ERROR_MALFORMED, "the %s data is %s; fetch or compress the file again", stream->name,
                    step == STEP_MORE ? "truncated" : "corrupt");
}

static bool fill(Stream *stream, char *out, size_t capacity, size_t *size) {
    Decompressor *layer = (Decompressor *)stream;
    Decoder *decoder = &layer->decoder;
    Text *input = &decoder->input;
    decoder->output = out;
    decoder->room = MIN(capacity, LARGEST_STEP);
    while (decoder->room && run_ok(stream->run) && (layer->in_stream || !layer->drained)) {
        if (input->size == 0 && !layer->drained) {
            input->data = layer->input;
            stream_read(stream->below, layer->input, sizeof layer->input, &input->size);
            layer->drained = input->size == 0;
        } else if (!layer->in_stream && input->data[0] == 0) { // tar and xz pad their output
            *input = text_from(*input, 1);
        } else {
            decode_some(layer);
        }
    }
    *size = decoder->output - out;
    return run_ok(stream->run);
}

Stream *stream_decompress(Stream *below, const Packing *packing) {
    Decompressor *layer = stream_new(below, sizeof *layer);
    if (layer) {
        layer->stream.name = packing->name;
        layer->stream.fill = fill;
        layer->stream.release = release;
        layer->codec = packing->codec;
        layer->decoder.run = below->run;
    }
    return (Stream *)layer;
}
