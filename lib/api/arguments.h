/* What every function of the client API does with structs that can grow. */
#ifndef API_ARGUMENTS_H
#define API_ARGUMENTS_H

#include "cct/base/keep.h"

#include <stddef.h>

/* The size of a struct up to a field. That of its first release must always be accepted. */
#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* Copies the caller's struct, or with NULL none, into our zeroed one of `size` bytes. */
int struct_take(void *ours, size_t size, const void *theirs, size_t first_size);

/* Copies ours into the caller's, whose size stays, and whose further fields become 0. */
int struct_give(void *theirs, size_t first_size, const void *ours, size_t size);

#endif
