/* Tells that a function is being called, and passes the call on unchanged. */
#ifndef RUNTIME_INTERPOSE_ENTRY_HOOK_H
#define RUNTIME_INTERPOSE_ENTRY_HOOK_H

#include "lib/common/elf/elf_module.h"

struct hooked_call {
    const char *function;
    uintptr_t original;
    /* The first eight words, of which those that the function does not take are rubbish. */
    void *const *arguments;
    /* The modules that hold the function and its caller. One that is not known has no segments. */
    struct dl_phdr_info library;
    struct dl_phdr_info caller;
};

/* Runs before each call but our own. Returns true if it need not hear of this function again. */
typedef bool entry_handler(const struct hooked_call *call);

/*
 * What to call in place of `original`, or that itself if all hooks are taken. It must take at
 * most eight words of integers and pointers, and return one. `name` is kept.
 */
uintptr_t entry_hook_around(uintptr_t original, const char *name, entry_handler *handler);

/* Only for constructors: puts one on a function that the library exports. False if it cannot. */
bool entry_hook_export(const struct dl_phdr_info *library, const char *name,
                       entry_handler *handler);

/* The same for a list that ends in NULL, and for what is bound already of the names with `prefix`.
 */
void entry_hook_exports(const struct dl_phdr_info *library, const char *prefix,
                        const char *const *names, entry_handler *handler);

#endif
