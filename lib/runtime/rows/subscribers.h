/* The program's callbacks for GPU operations. */
#ifndef RUNTIME_ROWS_SUBSCRIBERS_H
#define RUNTIME_ROWS_SUBSCRIBERS_H

#include <gpucct/gpucct.h>

#include "lib/runtime/rows/operation.h"

extern _Atomic unsigned subscriber_count;

/* As gpucct_subscribe and gpucct_unsubscribe. */
int subscribers_add(gpucct_callback_t *callback, void *data);
int subscribers_remove(int id);

/* True on a thread that is inside a callback. */
bool subscribers_are_calling(void);

/* A kind as programs know it, or 0 for one that they are not told of. */
uint32_t public_kind(enum cct_kind kind);

/* Call with the thread's slot unclaimed, so that a callback can use the API. */
void subscribers_notify(const struct row_ref *row, const struct counted *counted);

#endif
