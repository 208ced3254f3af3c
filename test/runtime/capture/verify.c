/* Reads the profile back, and finds modules with dladdr, which the product does not use. */
#include "test/runtime/capture/verify.h"

#include "cct/base/hash.h"
#include "cct/base/map.h"
#include "cct/read/reader.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static struct cct_map modules_by_page;

static const struct link_map *module_of(uintptr_t address)
{
    const struct cct_map_value *known = cct_map_find(&modules_by_page, address / 4096, 0);
    if (known)
        return known->pointer;
    Dl_info unused;
    void *map = NULL;
    if (!dladdr1((void *)address, &unused, &map, RTLD_DL_LINKMAP))
        abort();
    cct_map_put(&modules_by_page, address / 4096, 0,
                (struct cct_map_value){.id = 1, .pointer = map});
    return map;
}

static bool in_libc(uintptr_t address)
{
    return strstr(module_of(address)->l_name, "libc.so") ||
           strstr(module_of(address)->l_name, "libpthread.so");
}

/* Paths leave out the C library's outer frames, and _start above them. */
static uint32_t visible_depth(const struct sample *sample)
{
    uint32_t depth = sample->depth;
    if (depth > 1 && !in_libc(sample->addresses[depth - 1]))
        depth--;
    while (depth > 0 && in_libc(sample->addresses[depth - 1]))
        depth--;
    return depth;
}

static bool same_frame(const struct cct_profile *profile, cct_frame frame, uintptr_t address)
{
    const struct link_map *module = module_of(address);
    if (cct_frame_is_marker(frame))
        return false;
    const char *path = profile->strings + profile->modules[cct_frame_module(frame)].path;
    return cct_frame_offset(frame) == address - module->l_addr &&
           (!module->l_name[0] || strcmp(path, module->l_name) == 0);
}

static bool same_path(const struct cct_profile *profile, const cct_handle *parents,
                      const struct sample *sample)
{
    cct_handle handle = parents[sample->handle];
    for (uint32_t i = 0; i < visible_depth(sample); i++, handle = parents[handle]) {
        if (!same_frame(profile, profile->frames[handle], sample->addresses[i]))
            return false;
    }
    return cct_frame_kind(profile->frames[handle]) == CCT_FRAME_THREAD;
}

static bool same_handle_as_before(struct cct_map *handles, const struct sample *sample)
{
    uint64_t key = cct_hash_bytes(0, sample->addresses, visible_depth(sample) * sizeof(uintptr_t));
    const struct cct_map_value *before = cct_map_find(handles, key, 0);
    return before ? before->id == sample->handle
                  : cct_map_put(handles, key, 0, (struct cct_map_value){.id = sample->handle});
}

size_t verify_samples(const char *profile_path, const struct sample *samples, size_t count)
{
    struct cct_profile profile;
    struct cct_error error;
    if (!cct_profile_read(&profile, (struct cct_place){profile_path, 0}, &error)) {
        printf("%s\n", error.text);
        return count;
    }
    cct_handle *parents = calloc(profile.counts[CCT_FRAMES], sizeof *parents);
    for (uint32_t i = 1; i < profile.counts[CCT_TRACES]; i++) {
        const struct cct_trace *trace = &profile.traces[i];
        for (uint32_t slot = 0; slot < trace->slots; slot++)
            parents[trace->first + slot] = slot ? trace->first + slot - 1 : trace->caller;
    }
    struct cct_map handles = {0};
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        if ((!same_path(&profile, parents, &samples[i]) ||
             !same_handle_as_before(&handles, &samples[i])) &&
            wrong++ < 10)
            printf("sample %zu, of depth %u, differs\n", i, samples[i].depth);
    }
    cct_map_free(&handles);
    free(parents);
    cct_profile_free(&profile);
    return wrong;
}
