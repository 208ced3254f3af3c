/* Hashes modules and offsets, and nothing that depends on where the code is installed. */
#include "cct/read/context_hash.h"

#include "cct/base/hash.h"

#include <stdlib.h>

uint64_t cct_hash_frame(uint64_t parent, const char *identity, cct_frame frame)
{
    if (!identity)
        return cct_hash_word(cct_hash_string(parent, ""), frame);
    return cct_hash_word(cct_hash_string(parent, basename(identity)), cct_frame_offset(frame));
}

uint64_t cct_hash_operation(uint64_t context, const char *placeholder, const char *api,
                            const char *kernel)
{
    return cct_hash_string(cct_hash_string(cct_hash_string(context, placeholder), api), kernel);
}

static const char *identity_of(const struct cct_profile *profile, cct_frame frame)
{
    if (!cct_frame_has_module(frame))
        return NULL;
    const struct cct_module *module = &profile->modules[cct_frame_module(frame)];
    return cct_module_identity(profile->strings + module->build_id,
                               profile->strings + module->path);
}

/* Without recursion, since the caller's stack may be small. */
bool cct_hash_context(const struct cct_profile *profile, cct_handle handle, uint64_t *hash)
{
    cct_frame *frames = calloc(profile->links[handle].depth, sizeof *frames);
    size_t depth = 0;
    if (!frames)
        return false;
    for (; !cct_is_root(profile, handle); handle = profile->links[handle].parent)
        frames[depth++] = profile->frames[handle];
    for (*hash = 0; depth-- > 0;)
        *hash = cct_hash_frame(*hash, identity_of(profile, frames[depth]), frames[depth]);
    free(frames);
    return true;
}
