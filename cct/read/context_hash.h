/* A context's hash: the same in every run and rank of the same code. Event names depend on it. */
#ifndef CCT_READ_CONTEXT_HASH_H
#define CCT_READ_CONTEXT_HASH_H

#include "cct/read/profile.h"

/* What tells a module from others in every process. */
static inline const char *cct_module_identity(const char *build_id, const char *path)
{
    return build_id[0] ? build_id : path;
}

/* What stands for a Python frame. `file` is its whole path. */
uint64_t cct_location_identity(const char *function, const char *file, uint32_t line);

/*
 * The hash is built from the root, 0, down: a frame at a time, then the operation. `identity` is
 * that of the frame's module, or NULL if it has none. A Python frame has its location's instead.
 */
uint64_t cct_hash_frame(uint64_t parent, const char *identity, cct_frame frame);
uint64_t cct_hash_location(uint64_t parent, uint64_t identity);
uint64_t cct_hash_operation(uint64_t context, const char *placeholder, const char *api,
                            const char *kernel);

/* Does so for the frames of one of a profile's contexts. False when memory is short. */
bool cct_hash_context(const struct cct_profile *profile, cct_handle handle, uint64_t *hash);

#endif
