/* Compares what the profile holds for a handle with what unw_step saw. */
#ifndef UNWIND_VERIFY_H
#define UNWIND_VERIFY_H

#include "cct/format/format.h"

#include <stddef.h>

enum {
    MAX_SAMPLE_DEPTH = 192
};

struct sample {
    cct_handle handle;
    uint32_t depth;
    /* Innermost first, from the caller of the function that took the sample. */
    uintptr_t addresses[MAX_SAMPLE_DEPTH];
};

/* For the samples of one thread. Prints each difference, and returns how many there were. */
size_t verify_samples(const char *profile_path, const struct sample *samples, size_t count);

#endif
