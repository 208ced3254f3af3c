/* Shows each library to the sources as it starts, before anything can have called it. */
#include "cct/base/keep.h"
#include "lib/common/elf/elf_module.h"
#include "lib/common/elf/export.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/python/exit_guard.h"
#include "lib/runtime/rows/papi.h"
#include "lib/source/table.h"

#define START_HOOK "__gmon_start__"

/* An instrumented build can run nothing before its sanitizer has started. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||                               \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
static bool can_run = false;
#else
static bool can_run = true;
#endif

/* A library may be shown more than once, and before our constructors have run. */
static void show(const struct dl_phdr_info *library)
{
    CALL_SOURCES(source_table, notice_library, library);
    papi_notice(library);
    python_notice(library);
    exit_guard_prepare();
}

static void show_caller(uintptr_t caller)
{
    KEEP_ERRNO;
    struct dl_phdr_info library;
    if (loader_find(caller, &library))
        show(&library);
}

__attribute__((no_sanitize("address", "thread"))) static void on_library_start(void)
{
    if (can_run)
        show_caller((uintptr_t)__builtin_return_address(0));
}

/* Every library calls this, if anyone defines it, before its own constructors. */
EXPORTED void library_starts(void) __asm__(START_HOOK) __attribute__((alias("on_library_start")));

struct cursor {
    size_t skipped;
    struct dl_phdr_info *found;
};

static int take_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct cursor *cursor = data;
    *cursor->found = *module;
    return cursor->skipped-- == 0;
}

/* One at a time, since nothing may be opened while the loader's list is being read. */
__attribute__((constructor)) static void show_loaded_libraries(void)
{
    KEEP_ERRNO;
    struct dl_phdr_info module;
    can_run = true;
    library_start_runtime();
    for (size_t i = 0; loader_visit(take_module, &(struct cursor){i, &module}); i++) {
        /* A program built with -pg has the hook for gprof, which needs only the program's call. */
        if (i == 0)
            elf_change_export(&module, START_HOOK, (uintptr_t)on_library_start);
        show(&module);
    }
}
