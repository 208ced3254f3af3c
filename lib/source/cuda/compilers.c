/* Times NVIDIA's run-time compilers, which are no part of the driver and so have no callbacks. */
#include "cct/base/clock.h"
#include "lib/runtime/busy/host_spans.h"
#include "lib/runtime/events/call.h"
#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"

typedef int compile_function(void *program, int option_count, const char *const *options);

static const struct compiler {
    const char *library;
    const char *function;
} compilers[] = {
    {"libnvrtc", "nvrtcCompileProgram"},
    {"libnvvm", "nvvmCompileProgram"},
};

/* A process may have several releases, and a hook must know whose call it has. */
#define HOOKS(HOOK) HOOK(0) HOOK(1) HOOK(2) HOOK(3) HOOK(4) HOOK(5) HOOK(6) HOOK(7)
#define ADDRESS(index) compile_##index,
#define DECLARE(index) static compile_function compile_##index;

HOOKS(DECLARE)

static compile_function *const hooks[] = {HOOKS(ADDRESS)};

enum {
    COPIES = sizeof hooks / sizeof *hooks
};

static struct copy {
    compile_function *original;
    const char *function;
} copies[COPIES];

static int compile(const struct copy *copy, const struct origin *origin, void *program,
                   int option_count, const char *const *options)
{
    if (settings()->cuda == CUDA_OFF)
        return copy->original(program, option_count, options);
    struct call call = {{.kind = CCT_COMPILE, .api = copy->function}, .start_ns = cct_now_ns()};
    host_span_begin(SPAN_COMPILE, cct_now_ns());
    int status = copy->original(program, option_count, options);
    host_span_end(SPAN_COMPILE, cct_now_ns());
    call.ns = cct_now_ns() - call.start_ns;
    call_begin(&call, origin);
    call_end(&call, &(struct counted){.count = 1, .api_ns = call.ns});
    return status;
}

#define DEFINE(index)                                                                              \
    static int compile_##index(void *program, int option_count, const char *const *options)        \
    {                                                                                              \
        struct origin origin = ORIGIN_OF_CALLER();                                                 \
        return compile(&copies[index], &origin, program, option_count, options);                   \
    }

HOOKS(DEFINE)

/* A library that is loaded again at the same place gets the hook that it had. */
static void hook(const struct dl_phdr_info *library, const char *function)
{
    compile_function *original = (compile_function *)binding_original(library, function);
    size_t at = 0;
    while (at < COPIES && copies[at].original && copies[at].original != original)
        at++;
    if (!original || at == COPIES)
        return;
    copies[at] = (struct copy){original, function};
    elf_change_export(library, function, (uintptr_t)hooks[at]);
    binding_update_imports(library, function);
}

static void notice(const struct dl_phdr_info *library)
{
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        if (library_is_named(library, compilers[i].library))
            hook(library, compilers[i].function);
    }
}

const struct source cuda_compilers_source = {.notice_library = notice};
