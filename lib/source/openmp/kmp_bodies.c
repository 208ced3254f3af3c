/*
 * Each hook keeps its third argument and jumps on. C could not pass on a variable number of
 * arguments, nor the return address, which the runtime gives to the user's own tool.
 */
#include "lib/source/openmp/kmp_bodies.h"

#include "lib/runtime/interpose/binding.h"

__attribute__((used)) _Thread_local uintptr_t kmp_region_body;
__attribute__((used)) _Thread_local const struct kmp_task *kmp_task;

#ifdef __x86_64__
#define DEFINE_HOOK(name, kept)                                                                    \
    __attribute__((used)) uintptr_t name##_original;                                               \
    __attribute__((visibility("hidden"))) void name##_hook(void);                                  \
    __asm__(".pushsection .text\n"                                                                 \
            ".globl " #name "_hook\n"                                                              \
            ".hidden " #name "_hook\n" #name "_hook:\n"                                            \
            ".cfi_startproc\n"                                                                     \
            "endbr64\n"                                                                            \
            "movq " #kept "@gottpoff(%rip), %r11\n"                                                \
            "movq %rdx, %fs:(%r11)\n"                                                              \
            "jmp *" #name "_original(%rip)\n"                                                      \
            ".cfi_endproc\n"                                                                       \
            ".popsection")

DEFINE_HOOK(kmp_fork, kmp_region_body);
DEFINE_HOOK(kmp_submit, kmp_task);

static void hook(const struct dl_phdr_info *runtime, const char *name, uintptr_t *original,
                 void (*function)(void))
{
    if (*original || !(*original = binding_original(runtime, name)))
        return;
    elf_change_export(runtime, name, (uintptr_t)function);
    binding_update_imports(runtime, name);
}

void kmp_bodies_watch(const struct dl_phdr_info *runtime)
{
    hook(runtime, "__kmpc_fork_call", &kmp_fork_original, kmp_fork_hook);
    hook(runtime, "__kmpc_omp_task", &kmp_submit_original, kmp_submit_hook);
}
#else
void kmp_bodies_watch(const struct dl_phdr_info *runtime)
{
    (void)runtime;
}
#endif
