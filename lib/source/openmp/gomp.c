/* GCC's libgomp has no interface for tools, so this stands in front of its calls that make work. */
#include "cct/base/hash.h"
#include "lib/runtime/capture/work_entry.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/sources.h"
#include "lib/source/openmp/gomp_work.h"

#define FUNCTIONS(ROW, copy)                                                                       \
    GOMP_REGIONS(ROW, copy)                                                                        \
    ROW(copy, GOMP_task, gomp_task)                                                                \
    ROW(copy, GOMP_taskloop, gomp_task_loop)                                                       \
    ROW(copy, GOMP_taskloop_ull, gomp_task_loop)                                                   \
    ROW(copy, GOMP_teams_reg, gomp_region)

/* Python's wheels each bring their own libgomp, and a hook must know which it stands for. */
#define COPIES(ROW) ROW(0) ROW(1) ROW(2) ROW(3) ROW(4) ROW(5) ROW(6) ROW(7)

enum {
    /* Each level that we wrap takes half a kilobyte more of the program's stack. */
    MAX_NESTING = 256
};

#define DEFINE_HOOK(copy, name, wrapper)                                                           \
    static gomp_function *name##_original_##copy;                                                  \
    static uintptr_t name##_hook_##copy(GOMP_PARAMETERS)                                           \
    {                                                                                              \
        if (work_entry_depth >= MAX_NESTING)                                                       \
            return name##_original_##copy(body, data, a, b, c, d, e, f, g, h, i);                  \
        return wrapper(name##_original_##copy, &GOMP_CALL_OF_PARAMETERS);                          \
    }
#define DEFINE_HOOKS(copy) FUNCTIONS(DEFINE_HOOK, copy)
#define LIST_HOOK(copy, name, wrapper) {copy, #name, name##_hook_##copy, &name##_original_##copy},
#define LIST_HOOKS(copy) FUNCTIONS(LIST_HOOK, copy)
#define COUNT_COPY(copy) COPY_##copy,

COPIES(DEFINE_HOOKS)

static const struct hook {
    unsigned copy;
    const char *name;
    gomp_function *function;
    gomp_function **original;
} hooks[] = {COPIES(LIST_HOOKS)};

enum {
    COPIES(COUNT_COPY) MAX_COPIES
};

/* A library that is loaded again gets the hooks that it had. MAX_COPIES if none are left. */
static unsigned copy_of(const struct dl_phdr_info *library)
{
    static uint64_t paths[MAX_COPIES];
    uint64_t path = cct_hash_string(0, library->dlpi_name);
    unsigned copy = 0;
    while (copy < MAX_COPIES && paths[copy] && paths[copy] != path)
        copy++;
    if (copy < MAX_COPIES)
        paths[copy] = path;
    return copy;
}

/* LLVM's runtime has these functions too, and conda installs it under this name. */
static void notice(const struct dl_phdr_info *library)
{
    if (!library_is_named(library, "libgomp") || !binding_original(library, "GOMP_parallel") ||
        elf_export(library, "__kmpc_fork_call"))
        return;
    unsigned copy = copy_of(library);
    for (const struct hook *hook = hooks; hook < hooks + sizeof hooks / sizeof *hooks; hook++) {
        uintptr_t original = hook->copy == copy ? binding_original(library, hook->name) : 0;
        if (!original)
            continue;
        *hook->original = (gomp_function *)original;
        elf_change_export(library, hook->name, (uintptr_t)hook->function);
    }
    binding_update_imports(library, "GOMP_");
}

const struct source gomp_source = {.notice_library = notice};
