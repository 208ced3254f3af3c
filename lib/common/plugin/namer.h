/* What the runtime calls in libgpucct-reader, which it loads when a name is first asked for. */
#ifndef COMMON_PLUGIN_NAMER_H
#define COMMON_PLUGIN_NAMER_H

#include <gpucct/gpucct.h>

#include "cct/read/reader.h"

#define NAMER_FILE "libgpucct-reader.so.0"
#define NAMER_SYMBOL "gpucct_private_namer"

struct namer;

struct namer_functions {
    /* NULL when memory is short. `is_own` says that the profile is this process's. */
    struct namer *(*open)(const struct cct_profile *profile, bool is_own);
    void (*close)(struct namer *namer);
    /* A path's frames, innermost first, until the next call. Returns their number, or -ENOMEM. */
    int (*frames)(struct namer *namer, cct_handle handle, const gpucct_frame_t **frames);
};

#endif
