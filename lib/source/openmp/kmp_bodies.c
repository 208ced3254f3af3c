/*
 * Each hook keeps one of its arguments and jumps on. C could not pass on a variable number of
 * arguments, nor the return address, which the runtime gives to the user's own tool.
 */
#include "lib/source/openmp/kmp_bodies.h"

#include "lib/runtime/interpose/binding.h"
#include "lib/source/openmp/gomp_work.h"

__attribute__((used)) _Thread_local uintptr_t kmp_region_body;
__attribute__((used)) _Thread_local const struct kmp_task *kmp_task;

/* Both start with a landing pad, and change only registers that a call through a PLT may. */
#if defined(__x86_64__)
#define FIRST_ARGUMENT "%rdi"
#define THIRD_ARGUMENT "%rdx"
#define KEEP_AND_JUMP(argument, kept, original)                                                    \
    "endbr64\n"                                                                                    \
    "movq " kept "@gottpoff(%rip), %r11\n"                                                         \
    "movq " argument ", %fs:(%r11)\n"                                                              \
    "jmp *" original "(%rip)\n"
#elif defined(__aarch64__)
#define FIRST_ARGUMENT "x0"
#define THIRD_ARGUMENT "x2"
/* hint 34 is bti c. The original's own pad allows a jump only through x16 or x17. */
#define KEEP_AND_JUMP(argument, kept, original)                                                    \
    "hint 34\n"                                                                                    \
    "mrs x16, tpidr_el0\n"                                                                         \
    "adrp x17, :gottprel:" kept "\n"                                                               \
    "ldr x17, [x17, :gottprel_lo12:" kept "]\n"                                                    \
    "str " argument ", [x16, x17]\n"                                                               \
    "adrp x16, " original "\n"                                                                     \
    "ldr x16, [x16, :lo12:" original "]\n"                                                         \
    "br x16\n"
#endif

#ifdef KEEP_AND_JUMP
/* GCC's code runs on this runtime too, and passes the body first. */
#define FUNCTIONS(ROW)                                                                             \
    ROW(__kmpc_fork_call, THIRD_ARGUMENT, kmp_region_body)                                         \
    ROW(__kmpc_omp_task, THIRD_ARGUMENT, kmp_task)                                                 \
    GOMP_REGIONS(GCC_REGION, ROW)
#define GCC_REGION(ROW, name, wrapper) ROW(name, FIRST_ARGUMENT, kmp_region_body)

#define END_OF_HOOK ".cfi_endproc\n.popsection"
#define DEFINE_HOOK(name, argument, kept)                                                          \
    __attribute__((used)) uintptr_t original_##name;                                               \
    __attribute__((visibility("hidden"))) void hook_##name(void);                                  \
    __asm__(".pushsection .text\n"                                                                 \
            ".globl hook_" #name "\n"                                                              \
            ".hidden hook_" #name "\n"                                                             \
            ".balign 4\n"                                                                          \
            "hook_" #name ":\n"                                                                    \
            ".cfi_startproc\n" KEEP_AND_JUMP(argument, #kept, "original_" #name) END_OF_HOOK);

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
