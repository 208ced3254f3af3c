/* A fixed number of entry functions, each of which stands for one function of another library. */
#include "lib/runtime/interpose/entry_hook.h"

#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/loader.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    MAX_TRIPWIRES = 64
};

static struct tripwire {
    const char *name;
    trip_handler *handler;
    /* Stored last. */
    _Atomic uintptr_t original;
    _Atomic bool is_spent;
} tripwires[MAX_TRIPWIRES];
static _Atomic unsigned taken;

#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h
typedef uintptr_t any_function(PARAMETERS);

static void announce(struct tripwire *wire, uintptr_t caller, const void *first_argument)
{
    int saved_errno = errno;
    struct trip trip = {wire->name, first_argument, {.dlpi_name = ""}, {.dlpi_name = ""}};
    loader_try_lock();
    loader_find(wire->original, &trip.library);
    loader_find(caller, &trip.caller);
    if (wire->handler(&trip))
        wire->is_spent = true;
    errno = saved_errno;
}

/* Not part of the entries: a tail call from one would rewrite words of its caller's frame. */
__attribute__((noinline)) static uintptr_t pass_on(struct tripwire *wire, void *caller, PARAMETERS)
{
    if (!wire->is_spent)
        announce(wire, (uintptr_t)caller, a);
    return ((any_function *)wire->original)(a, b, c, d, e, f, g, h);
}

/* C has no closures, so each tripwire has a function of its own, numbered in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_TRIPWIRE(X)                                                                           \
    EIGHT(X, 00)                                                                                   \
    EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
#define DEFINE_ENTRY(n)                                                                            \
    static uintptr_t entry_##n(PARAMETERS)                                                         \
    {                                                                                              \
        return pass_on(&tripwires[n], __builtin_return_address(0), a, b, c, d, e, f, g, h);        \
    }
#define NAME_ENTRY(n) entry_##n,

EACH_TRIPWIRE(DEFINE_ENTRY)

static any_function *const entries[MAX_TRIPWIRES] = {EACH_TRIPWIRE(NAME_ENTRY)};

uintptr_t tripwire_around(uintptr_t original, const char *name, trip_handler *handler)
{
    for (unsigned i = 0; i < MAX_TRIPWIRES; i++) {
        if (tripwires[i].original == original && tripwires[i].name == name)
            return (uintptr_t)entries[i];
    }
    unsigned index = taken < MAX_TRIPWIRES ? taken++ : MAX_TRIPWIRES;
    if (index >= MAX_TRIPWIRES)
        return original;
    tripwires[index].name = name;
    tripwires[index].handler = handler;
    tripwires[index].original = original;
    return (uintptr_t)entries[index];
}

void tripwire_exports(const struct dl_phdr_info *library, const char *prefix,
                      const char *const *names, trip_handler *handler)
{
    bool has_changed = false;
    for (; *names; names++) {
        uintptr_t original = binding_original(library, *names);
        if (original)
            has_changed |=
                elf_change_export(library, *names, tripwire_around(original, *names, handler));
    }
    if (has_changed)
        binding_update_imports(library, prefix);
}
