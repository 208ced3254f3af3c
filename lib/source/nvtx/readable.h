/* Checks addresses that only a schema vouches for. A page costs a system call the first time. */
#ifndef SOURCE_NVTX_READABLE_H
#define SOURCE_NVTX_READABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes from `address` to the end of its page, or 0 if they cannot be read. */
size_t readable_in_page(uintptr_t address);

bool is_readable(const void *start, size_t size);

#endif
