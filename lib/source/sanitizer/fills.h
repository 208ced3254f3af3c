/* The size of a fill, whose width the Sanitizer API gives in a unit that it does not state. */
#ifndef SANITIZER_FILLS_H
#define SANITIZER_FILLS_H

#include "lib/source/sanitizer/callback.h"

/* Call at the entry of any call. Remembers the true size if it captures or builds a fill. */
void fills_note_node(uint32_t id, const struct open_call *open, const void *parameters);

/* Takes the width as bytes, unless only elements give the size of a remembered node. */
uint64_t fills_size(const Sanitizer_MemsetData *fill);

#endif
