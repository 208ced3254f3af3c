/* Each handle's parent and thread, and each set's traits. */
#include "cct/read/derive.h"

enum {
    MAX_PATH_LENGTH = 16384
};

static bool link_trace(struct cct_profile *profile, const struct cct_trace *trace)
{
    struct cct_link *links = profile->links;
    for (cct_handle handle = trace->first; handle < trace->first + trace->slots; handle++) {
        cct_handle parent = handle == trace->first ? trace->caller : handle - 1;
        links[handle] = (struct cct_link){parent, links[parent].depth + 1, links[parent].thread};
        if (cct_frame_module(profile->frames[handle]) == CCT_MARK_THREAD)
            links[handle].thread = (uint32_t)profile->frames[handle];
        if (links[handle].depth > MAX_PATH_LENGTH)
            return false;
    }
    return true;
}

static uint32_t first_new(const uint32_t known[CCT_TABLE_COUNT], enum cct_table table)
{
    return known[table] ? known[table] : 1;
}

bool cct_derive(struct cct_profile *profile, const uint32_t known[CCT_TABLE_COUNT],
                struct cct_error *error)
{
    const uint32_t *counts = profile->counts;
    profile->links[0] = (struct cct_link){.thread = CCT_NO_THREAD};
    for (uint32_t i = first_new(known, CCT_TRACES); i < counts[CCT_TRACES]; i++) {
        if (!link_trace(profile, &profile->traces[i]))
            return cct_fail(error, "damaged: a path is over %d frames deep", MAX_PATH_LENGTH);
    }
    profile->traits[0] = 0;
    for (uint32_t i = first_new(known, CCT_ATTRIBUTES); i < counts[CCT_ATTRIBUTES]; i++) {
        const struct cct_attribute *attribute = &profile->attributes[i];
        profile->traits[i] = attribute->kind == CCT_TRAITS ? (uint32_t)attribute->value
                                                           : profile->traits[attribute->rest];
    }
    return true;
}
