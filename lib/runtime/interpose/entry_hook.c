/* A fixed number of entry functions, each of which stands for one function of another library. */
#include "lib/runtime/interpose/entry_hook.h"

#include "cct/base/keep.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/loader.h"

#include <errno.h>

enum {
    /* A copy of CUPTI takes 15. */
    MAX_HOOKS = 192
};

static struct entry_hook {
    const char *name;
    entry_handler *handler;
    /* Stored last. */
    _Atomic uintptr_t original;
    _Atomic bool is_spent;
} hooks[MAX_HOOKS];
static _Atomic unsigned taken;
static struct dl_phdr_info runtime;

/* Once, since in a forked child the loader may find nothing. */
__attribute__((constructor(101))) static void find_runtime(void)
{
    loader_find((uintptr_t)&runtime, &runtime);
}

#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h
typedef uintptr_t any_function(PARAMETERS);

static void announce(struct entry_hook *hook, uintptr_t caller, void *const *arguments)
{
    KEEP_ERRNO;
    struct hooked_call call = {
        hook->name, hook->original, arguments, {.dlpi_name = ""}, {.dlpi_name = ""}};
    loader_try_lock();
    loader_find(hook->original, &call.library);
    loader_find(caller, &call.caller);
    if (hook->handler(&call))
        hook->is_spent = true;
}

/* Not part of the entries: a tail call from one would rewrite words of its caller's frame. */
__attribute__((noinline)) static uintptr_t pass_on(struct entry_hook *hook, void *caller,
                                                   PARAMETERS)
{
    if (!hook->is_spent && !elf_segment_at(&runtime, (uintptr_t)caller))
        announce(hook, (uintptr_t)caller, (void *const[]){a, b, c, d, e, f, g, h});
    return ((any_function *)hook->original)(a, b, c, d, e, f, g, h);
}

/* C has no closures, so each hook has a function of its own, numbered in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n)                                                                           \
    EIGHT(X, n##0)                                                                                 \
    EIGHT(X, n##1)                                                                                 \
    EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define EACH_HOOK(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02)
#define DEFINE_ENTRY(n)                                                                            \
    static uintptr_t entry_##n(PARAMETERS)                                                         \
    {                                                                                              \
        return pass_on(&hooks[n], __builtin_return_address(0), a, b, c, d, e, f, g, h);            \
    }
#define NAME_ENTRY(n) entry_##n,

EACH_HOOK(DEFINE_ENTRY)

static any_function *const entries[MAX_HOOKS] = {EACH_HOOK(NAME_ENTRY)};

uintptr_t entry_hook_around(uintptr_t original, const char *name, entry_handler *handler)
{
    for (unsigned i = 0; i < MAX_HOOKS; i++) {
        if (hooks[i].original == original && hooks[i].name == name)
            return (uintptr_t)entries[i];
    }
    unsigned index = taken < MAX_HOOKS ? taken++ : MAX_HOOKS;
    if (index >= MAX_HOOKS)
        return original;
    hooks[index].name = name;
    hooks[index].handler = handler;
    hooks[index].original = original;
    return (uintptr_t)entries[index];
}

bool entry_hook_export(const struct dl_phdr_info *library, const char *name, entry_handler *handler)
{
    uintptr_t original = binding_original(library, name);
    uintptr_t entry = original ? entry_hook_around(original, name, handler) : 0;
    return entry != original && elf_change_export(library, name, entry);
}

void entry_hook_exports(const struct dl_phdr_info *library, const char *prefix,
                        const char *const *names, entry_handler *handler)
{
    bool has_changed = false;
    for (; *names; names++)
        has_changed |= entry_hook_export(library, *names, handler);
    if (has_changed)
        binding_update_imports(library, prefix);
}
