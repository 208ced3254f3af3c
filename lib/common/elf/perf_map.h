/*
 * What the runtime and the readers agree on about generated code. A process's is one module, whose
 * offsets are addresses. Its size and time are the process's id and start, so no two share it.
 */
#ifndef COMMON_ELF_PERF_MAP_H
#define COMMON_ELF_PERF_MAP_H

#include "cct/base/hash.h"

#include <sys/param.h>
#include <unistd.h>

#define GENERATED_MODULE "<jit>"
#define PERF_MAP_DIRECTORY "/tmp"
#define PERF_MAP_NAME "perf-%u.map"
#define PERF_MAP_PATH_SIZE sizeof PERF_MAP_DIRECTORY "/perf-4294967295.map"

/* In hexadecimal: the process's start in Unix time, and the size and mark of an earlier map. */
#define PERF_MAP_PROPERTY "perf_map"
/* An address in hexadecimal, whose code was replaced before the map was written. */
#define REPLACED_CODE_PROPERTY "replaced_code"

/* Tells whether the first `size` bytes of a map are still the same, by the last of them. */
static inline uint64_t perf_map_mark(int fd, uint64_t size)
{
    char tail[1024];
    size_t length = MIN(size, sizeof tail);
    ssize_t got = pread(fd, tail, length, (off_t)(size - length));
    return got == (ssize_t)length ? cct_hash_bytes(0, tail, length) : 0;
}

#endif
