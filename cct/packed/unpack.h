/* Gives the records of a compressed chunk. */
#ifndef CCT_PACKED_UNPACK_H
#define CCT_PACKED_UNPACK_H

#include "cct/base/error.h"
#include "cct/format/packed.h"

/* Whether the head's sizes agree, and are within the format's bounds. */
bool cct_packed_head_is_sound(const struct cct_chunk *head);

/* For the caller to free; or NULL, with the cause. `head` is sound, and `frame` follows it. */
unsigned char *cct_unpack(const struct cct_chunk *head, const void *frame, struct cct_error *error);

#endif
