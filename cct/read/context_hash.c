/* Hashes modules and offsets, or names and lines, and nothing that depends on where the code is
 * installed. */
#include "cct/read/context_hash.h"

#include "cct/base/hash.h"
#include "cct/format/python_files.h"

#include <stdlib.h>

uint64_t cct_location_identity(const char *function, const char *file, uint32_t line)
{
    return cct_hash_string(cct_hash_string(line, function), cct_python_file_identity(file));
}

uint64_t cct_hash_location(uint64_t parent, uint64_t identity)
{
    return cct_hash_word(cct_hash_word(parent, CCT_MARKER_PYTHON), identity);
}

uint64_t cct_hash_frame(uint64_t parent, const char *identity, cct_frame frame)
{
    frame = cct_without_creator(frame);
    if (!identity)
        return cct_hash_word(cct_hash_string(parent, ""), frame);
    return cct_hash_word(cct_hash_string(parent, basename(identity)), cct_frame_offset(frame));
}

uint64_t cct_hash_operation(uint64_t context, const char *placeholder, const char *api,
                            const char *kernel)
{
    return cct_hash_string(cct_hash_string(cct_hash_string(context, placeholder), api), kernel);
}

static uint64_t hash_stored_frame(const struct cct_profile *profile, uint64_t parent,
                                  cct_frame frame)
{
    const char *strings = profile->strings;
    if (cct_frame_kind(frame) == CCT_FRAME_PYTHON) {
        const struct cct_location *at = &profile->locations[cct_frame_offset(frame)];
        return cct_hash_location(
            parent, cct_location_identity(strings + at->function, strings + at->file, at->line));
    }
    if (!cct_frame_has_module(frame))
        return cct_hash_frame(parent, NULL, frame);
    const struct cct_module *module = &profile->modules[cct_frame_module(frame)];
    return cct_hash_frame(
        parent, cct_module_identity(strings + module->build_id, strings + module->path), frame);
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
        *hash = hash_stored_frame(profile, *hash, frames[depth]);
    free(frames);
    return true;
}
