/* The Compute Sanitizer API's library, found and loaded at run time. */
#ifndef SANITIZER_LIBRARY_H
#define SANITIZER_LIBRARY_H

#include "cct/error.h"

#include <sanitizer_callbacks.h>

struct sanitizer_library {
    __typeof__(sanitizerSubscribe) *Subscribe;
    __typeof__(sanitizerEnableAllDomains) *EnableAllDomains;
    /* The file that was loaded. */
    const char *path;
};

bool sanitizer_load(struct sanitizer_library *library, struct cct_error *error);

#endif
