/* The Compute Sanitizer API's library, found and loaded at run time. */
#ifndef COMMON_CUDA_SANITIZER_H
#define COMMON_CUDA_SANITIZER_H

#include "cct/base/error.h"

#include <limits.h>
#include <sanitizer_callbacks.h>

struct sanitizer_library {
    __typeof__(sanitizerSubscribe) *Subscribe;
    __typeof__(sanitizerEnableAllDomains) *EnableAllDomains;
    void *handle;
    char path[PATH_MAX];
};

bool sanitizer_load(struct sanitizer_library *library, struct cct_error *error);

/* To every domain. Call before CUDA starts. */
bool sanitizer_subscribe(const struct sanitizer_library *library, Sanitizer_CallbackFunc callback,
                         struct cct_error *error);

#endif
