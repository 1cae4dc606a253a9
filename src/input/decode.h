/* Undoes gzip or zstd, whichever a source starts with. */
#ifndef BL_INPUT_DECODE_H
#define BL_INPUT_DECODE_H

#include "input/source.h"

typedef struct bl_decoder bl_decoder;

bl_decoder *bl_decoder_new(const bl_source *source);

/* As a source's `read`. Fails with BL_NO "cut-off", "damaged" or "limit". */
BL_MUST_USE bl_status bl_decoder_read(bl_decoder *decoder, char *bytes, size_t room, size_t *got,
                                      bl_error *error);

/* How many of the source's bytes have been taken. */
uint64_t bl_decoder_position(const bl_decoder *decoder);
void bl_decoder_free(bl_decoder *decoder);

#endif
