/* Stands in front of dlclose, and waits only if a watched module has really gone. */
#include "lib/runtime/output/unloading.h"

#include "cct/base/keep.h"
#include "lib/runtime/interpose/redirect.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/process/process.h"

#include <dlfcn.h>
#include <stdatomic.h>

enum {
    /* The newest replace the oldest, which have mostly been loaded for good. */
    MAX_WATCHED = 64
};

_Atomic uint64_t unloading_count;
_Atomic uint64_t unloading_begun;
static atomic_bool is_redirected;

static __typeof__(dlclose) *original_dlclose;
/* An address in each module, or 0. */
static _Atomic uintptr_t watched[MAX_WATCHED];
static _Atomic unsigned watched_count;

void unloading_watch(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *first = elf_segment(module, PT_LOAD);
    if (first)
        watched[watched_count++ % MAX_WATCHED] = module->dlpi_addr + first->p_vaddr;
}

static bool forget_unloaded(void)
{
    bool any = false;
    for (size_t i = 0; i < MAX_WATCHED; i++) {
        uintptr_t address = watched[i];
        if (address && !loader_find(address, &(struct dl_phdr_info){0}))
            any |= atomic_compare_exchange_strong(&watched[i], &address, 0);
    }
    return any;
}

static int hook_dlclose(void *handle)
{
    unloading_begun++;
    int result = original_dlclose(handle);
    KEEP_ERRNO;
    unloading_count++;
    if (process_writer() && forget_unloaded())
        symbolizer_catch_up();
    return result;
}

void unloading_redirect(void)
{
    is_redirected = REDIRECT("dlclose", hook_dlclose, original_dlclose);
}

/* A program that has loaded us late may have kept the address of the real function. */
static bool sees_every_call(void)
{
    static _Atomic enum {
        UNASKED,
        LATE,
        EARLY
    } arrival;
    struct dl_phdr_info runtime;
    if (arrival == UNASKED && loader_find((uintptr_t)hook_dlclose, &runtime))
        arrival = loader_is_from_startup(&runtime) ? EARLY : LATE;
    return arrival == EARLY && is_redirected;
}

uint64_t unloading_mark(void)
{
    uint64_t begun = unloading_begun;
    return begun == unloading_count && sees_every_call() ? begun : NO_UNLOADING_MARK;
}
