/* Stands in front of dlclose, and waits only if a watched module has really gone. */
#include "lib/runtime/output/unloading.h"

#include "cct/base/keep.h"
#include "lib/runtime/interpose/redirect.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/process/process.h"

#include <dlfcn.h>
#include <stdatomic.h>

#define FINALIZE "__cxa_finalize"

enum {
    /* The newest replace the oldest, which have mostly been loaded for good. */
    MAX_WATCHED = 64
};

_Atomic uint64_t unloading_count;
_Atomic uint64_t unloading_begun;

static __typeof__(dlclose) *original_dlclose;
static void (*original_finalize)(void *);
static _Thread_local unsigned closing_depth __attribute__((tls_model("initial-exec")));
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
    closing_depth++;
    int result = original_dlclose(handle);
    closing_depth--;
    KEEP_ERRNO;
    unloading_count++;
    if (process_writer() && forget_unloaded())
        symbolizer_catch_up();
    return result;
}

/*
 * A library calls this as it goes, however it was closed. A program may have kept the address of
 * the real dlclose. Such an unload begins and is never seen to end, so no mark is made again.
 */
static void hook_finalize(void *library)
{
    unloading_begun += closing_depth == 0;
    original_finalize(library);
}

void unloading_redirect(void)
{
    REDIRECT("dlclose", hook_dlclose, original_dlclose);
    REDIRECT(FINALIZE, hook_finalize, original_finalize);
}

static void check_import(const struct dl_phdr_info *module, const char *name, const uintptr_t *word,
                         const void *is_hooked)
{
    (void)module, (void)name;
    **(bool *const *)is_hooked |= *word == (uintptr_t)hook_finalize;
}

bool unloading_will_see(const struct dl_phdr_info *module)
{
    bool is_hooked = false;
    elf_visit_imports(module, FINALIZE, check_import, &(bool *){&is_hooked});
    return is_hooked;
}

uint64_t unloading_mark(void)
{
    uint64_t begun = unloading_begun;
    return begun == unloading_count ? begun : NO_UNLOADING_MARK;
}
