/* The size of a fill, whose width the Sanitizer API gives in a unit that it does not state. */
#ifndef SOURCE_SANITIZER_FILLS_H
#define SOURCE_SANITIZER_FILLS_H

#include "lib/source/sanitizer/callback.h"

/* Call at the entry of any call. They remember the true size of a fill node that it makes or sets.
 */
void fills_note_capture(const struct open_call *open);
void fills_note_call(uint32_t id, const void *parameters);

/* Takes the width as bytes, unless only elements give the size of a remembered node. */
uint64_t fills_size(const Sanitizer_MemsetData *fill);

#endif
