/* A call's address is one less than its return address. A signal's two frames have exact ones. */
#include "test/runtime/capture/reference.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unwind.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

/* Just after a step, libunwind calls this frame a signal's: the trampoline, or the one above it. */
#ifdef __x86_64__
static const bool marks_trampoline = false;
#else
static const bool marks_trampoline = true;
#endif

struct collector {
    struct sample *sample;
    uintptr_t first;
};

/* The callee of a frame that a signal has interrupted is the trampoline. */
static void collect(const struct collector *collector, uintptr_t pc, bool is_interrupted)
{
    struct sample *sample = collector->sample;
    if (pc == 0 || (sample->depth == 0 && pc != collector->first))
        return;
    if (sample->depth == MAX_SAMPLE_DEPTH)
        abort();
    /* Paths leave out qemu's trampoline, which is in no module. */
    if (is_interrupted && !dladdr((void *)++sample->addresses[sample->depth - 1], &(Dl_info){0}))
        sample->depth--;
    sample->addresses[sample->depth++] = is_interrupted ? pc : pc - 1;
}

void libunwind_reference(struct sample *sample, uintptr_t first)
{
    unw_context_t registers;
    unw_cursor_t cursor;
    unw_getcontext(&registers);
    unw_init_local(&cursor, &registers);
    bool was_trampoline = false;
    while (unw_step(&cursor) > 0) {
        unw_word_t pc;
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        bool is_signal_frame = unw_is_signal_frame(&cursor) > 0;
        collect(&(struct collector){sample, first}, pc,
                was_trampoline || (is_signal_frame && !marks_trampoline));
        was_trampoline = is_signal_frame && marks_trampoline;
    }
}

/* libunwind defines these names too. */
static __typeof__(_Unwind_Backtrace) *libgcc_backtrace;
static __typeof__(_Unwind_GetIPInfo) *libgcc_address;

static _Unwind_Reason_Code on_frame(struct _Unwind_Context *frame, void *collector)
{
    int is_interrupted = 0;
    uintptr_t pc = libgcc_address(frame, &is_interrupted);
    collect(collector, pc, is_interrupted);
    return _URC_NO_REASON;
}

static void walk_with_libgcc(struct sample *sample, uintptr_t first)
{
    libgcc_backtrace(on_frame, &(struct collector){sample, first});
}

reference_walk *libgcc_reference(void)
{
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        abort();
    libgcc_backtrace = (__typeof__(libgcc_backtrace))dlsym(library, "_Unwind_Backtrace");
    libgcc_address = (__typeof__(libgcc_address))dlsym(library, "_Unwind_GetIPInfo");
    return walk_with_libgcc;
}
