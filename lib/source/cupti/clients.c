/*
 * Clients link with CUPTI or use dlsym, and may bring their own copy, so exporting its names from
 * here would miss most. Instead each copy's own symbols are pointed at our hooks as it is loaded.
 */
#include "lib/source/cupti/clients.h"

#include "lib/common/cuda/cupti.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/loader.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

static const struct claiming_function {
    const char *name;
    enum claim_kind kind;
} functions[] = {
    {"cuptiSubscribe", CLAIM_SUBSCRIPTION},
    {"cuptiSubscribe_v2", CLAIM_SHARE},
    {"cuptiFinalize", CLAIM_EVERYTHING},
    {"cuptiActivityRegisterCallbacks", CLAIM_RECORDS},
    {"cuptiActivityRegisterTimestampCallback", CLAIM_RECORDS},
    {"cuptiActivitySetAttribute", CLAIM_RECORDS},
    {"cuptiActivityEnable", CLAIM_RECORDS},
    {"cuptiActivityEnableContext", CLAIM_RECORDS},
    {"cuptiActivityEnableAndDump", CLAIM_RECORDS},
    {"cuptiActivityDisable", CLAIM_RECORDS},
    /* Counters and samples may not be had while kernels are timeline_record. */
    {"cuptiProfilerInitialize", CLAIM_COPY},
    {"cuptiProfilerBeginSession", CLAIM_RECORDS},
    {"cuptiRangeProfilerEnable", CLAIM_RECORDS},
    {"cuptiPCSamplingEnable", CLAIM_RECORDS},
    {"cuptiPmSamplingEnable", CLAIM_COPY},
};

/* Each of those has at most four parameters, all passed in integer registers. */
typedef CUptiResult cupti_function(void *, void *, void *, void *);

enum {
    /* Enough for eight copies. */
    MAX_HOOKS = 128
};

/* Changed only under the loader's lock, and before the hook can be called. */
static struct hook {
    const struct claiming_function *function;
    uintptr_t original;
} hooks[MAX_HOOKS];
static unsigned hook_count;

static void (*_Atomic notice_claim)(const struct cupti_claim *claim);
static struct dl_phdr_info own_module;

static bool asks_to_share(const struct subscriber_parameters *parameters)
{
    return parameters && parameters->size > offsetof(struct subscriber_parameters, shares) &&
           parameters->shares;
}

static void announce(const struct hook *hook, uintptr_t caller, const void *last_argument)
{
    int saved_errno = errno;
    struct dl_phdr_info module;
    bool has_name = loader_find(caller, &module) && module.dlpi_name[0];
    struct cupti_claim claim = {
        hook->function->kind, hook->function->name,
        has_name ? basename(module.dlpi_name) : program_invocation_short_name, hook->original};
    if (claim.kind == CLAIM_SHARE && !asks_to_share(last_argument))
        claim.kind = CLAIM_EVERYTHING;
    notice_claim(&claim);
    errno = saved_errno;
}

static CUptiResult pass_on(const struct hook *hook, void *caller, void *a, void *b, void *c,
                           void *d)
{
    if (!elf_segment_at(&own_module, (uintptr_t)caller))
        announce(hook, (uintptr_t)caller, d);
    return ((cupti_function *)hook->original)(a, b, c, d);
}

/* C has no closures, so each hook has a function of its own, numbered in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n)                                                                           \
    EIGHT(X, n##0)                                                                                 \
    EIGHT(X, n##1)                                                                                 \
    EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define EACH_HOOK(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)
#define DEFINE_ENTRY(n)                                                                            \
    static CUptiResult entry_##n(void *a, void *b, void *c, void *d)                               \
    {                                                                                              \
        return pass_on(&hooks[n], __builtin_return_address(0), a, b, c, d);                        \
    }
#define NAME_ENTRY(n) entry_##n,

EACH_HOOK(DEFINE_ENTRY)

static cupti_function *const entries[MAX_HOOKS] = {EACH_HOOK(NAME_ENTRY)};

/* MAX_HOOKS if there is none. */
static unsigned hook_of(uintptr_t original)
{
    for (unsigned i = 0; i < hook_count; i++) {
        if (hooks[i].original == original)
            return i;
    }
    return MAX_HOOKS;
}

/* True if it was not hooked before. A copy that is loaded again in its old place keeps its hooks.
 */
static bool hook_symbol(const struct dl_phdr_info *copy, const struct claiming_function *function)
{
    const ElfW(Sym) *symbol = elf_export(copy, function->name);
    uintptr_t original = symbol ? copy->dlpi_addr + symbol->st_value : 0;
    if (!elf_segment_at(copy, original))
        return false;
    unsigned index = hook_of(original);
    if (index == MAX_HOOKS && hook_count < MAX_HOOKS)
        index = hook_count++;
    if (index < MAX_HOOKS) {
        hooks[index] = (struct hook){function, original};
        if (elf_change_export(copy, function->name, (uintptr_t)entries[index]))
            return true;
    }
    WARN_ONCE("cannot watch %s, so a profiler in the program may find CUPTI taken",
              copy->dlpi_name);
    return false;
}

/* What the loader bound before the symbol was changed. */
static void rebind(const struct dl_phdr_info *module, const char *name, const uintptr_t *word,
                   const void *data)
{
    (void)name, (void)data;
    unsigned index = hook_of(*word);
    if (index < MAX_HOOKS)
        elf_store(module, word, (uintptr_t)entries[index]);
}

static int rebind_imports(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    elf_visit_imports(module, "cupti", rebind, NULL);
    return 0;
}

struct scan {
    unsigned long long loads_before;
    unsigned long long loads;
    bool has_hooked;
};

static int hook_copy(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct scan *scan = data;
    scan->loads = module->dlpi_adds;
    if (scan->loads == scan->loads_before)
        return 1;
    if (!elf_export(module, functions[0].name))
        return 0;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        scan->has_hooked |= hook_symbol(module, &functions[i]);
    return 0;
}

/* Only for constructors: then no other thread is loading, and every module has been relocated. */
static void hook_new_copies(void)
{
    static unsigned long long loads_seen;
    int saved_errno = errno;
    struct scan scan = {.loads_before = loads_seen};
    loader_visit(hook_copy, &scan);
    loads_seen = scan.loads;
    if (scan.has_hooked)
        loader_visit(rebind_imports, NULL);
    errno = saved_errno;
}

void clients_watch(void (*notice)(const struct cupti_claim *claim))
{
    if (!loader_find((uintptr_t)clients_watch, &own_module))
        return;
    notice_claim = notice;
    hook_new_copies();
}

void clients_notice_libraries(void)
{
    if (notice_claim)
        hook_new_copies();
}
