/* Shortens texts for readers that refuse long ones. */
#ifndef EXPORT_COMMON_CLIP_H
#define EXPORT_COMMON_CLIP_H

#include "lib/analysis/util/string_pool.h"

/* Puts dots for the middle of UTF-8 `text`, if that is needed to fit it into `limit` bytes. */
void clip_in_place(char *text, size_t limit);

/* The same into the pool, with a hash at the end that keeps different names different. */
const char *clip_name(struct string_pool *strings, const char *name, size_t limit);

#endif
