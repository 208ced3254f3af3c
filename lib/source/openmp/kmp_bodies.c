/*
 * Each hook keeps one of its arguments and jumps on. C could not pass on a variable number of
 * arguments, nor the return address, which the runtime gives to the user's own tool.
 */
#include "lib/source/openmp/kmp_bodies.h"

#include "lib/runtime/interpose/binding.h"
#include "lib/source/openmp/gomp_work.h"

__attribute__((used)) _Thread_local uintptr_t kmp_region_body;
__attribute__((used)) _Thread_local const struct kmp_task *kmp_task;

#ifdef __x86_64__
/* GCC's code runs on this runtime too, and passes the body first. */
#define FUNCTIONS(ROW)                                                                             \
    ROW(__kmpc_fork_call, rdx, kmp_region_body)                                                    \
    ROW(__kmpc_omp_task, rdx, kmp_task)                                                            \
    GOMP_REGIONS(GCC_REGION, ROW)
#define GCC_REGION(ROW, name, wrapper) ROW(name, rdi, kmp_region_body)

#define DEFINE_HOOK(name, argument, kept)                                                          \
    __attribute__((used)) uintptr_t original_##name;                                               \
    __attribute__((visibility("hidden"))) void hook_##name(void);                                  \
    __asm__(".pushsection .text\n"                                                                 \
            ".globl hook_" #name "\n"                                                              \
            ".hidden hook_" #name "\n"                                                             \
            "hook_" #name ":\n"                                                                    \
            ".cfi_startproc\n"                                                                     \
            "endbr64\n"                                                                            \
            "movq " #kept "@gottpoff(%rip), %r11\n"                                                \
            "movq %" #argument ", %fs:(%r11)\n"                                                    \
            "jmp *original_" #name "(%rip)\n"                                                      \
            ".cfi_endproc\n"                                                                       \
            ".popsection");

#define LIST_HOOK(name, argument, kept) {#name, &original_##name, hook_##name},

FUNCTIONS(DEFINE_HOOK)

void kmp_bodies_watch(const struct dl_phdr_info *runtime)
{
    static const struct hook {
        const char *name;
        uintptr_t *original;
        void (*function)(void);
    } hooks[] = {FUNCTIONS(LIST_HOOK)};
    if (*hooks->original)
        return;
    for (const struct hook *hook = hooks; hook < hooks + sizeof hooks / sizeof *hooks; hook++) {
        if ((*hook->original = binding_original(runtime, hook->name)))
            elf_change_export(runtime, hook->name, (uintptr_t)hook->function);
    }
    binding_update_imports(runtime, "__kmpc_");
    binding_update_imports(runtime, "GOMP_");
}
#else
void kmp_bodies_watch(const struct dl_phdr_info *runtime)
{
    (void)runtime;
}
#endif
