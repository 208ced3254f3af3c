/* A fiber outlives the stack that started it, to which its unwind tables still lead. */
#include "test/support/programs/operation.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK_SIZE = 1 << 20
};

void call_on_stack(void (*function)(void), void *top);
__asm__(".text\n"
        ".type call_on_stack, @function\n"
        "call_on_stack: .cfi_startproc\n"
#ifdef __aarch64__
        "stp x29, x30, [sp, -16]!\n mov x29, sp\n"
        ".cfi_def_cfa x29, 16\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n"
        "mov sp, x1\n blr x0\n brk 0\n"
#else
        "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
        "mov %rsi, %rsp\n call *%rdi\n ud2\n"
#endif
        ".cfi_endproc\n .size call_on_stack, . - call_on_stack");

static ucontext_t in_main;
static ucontext_t in_fiber;
static char *stacks;

static void fiber(void)
{
    for (;;) {
        operation();
        swapcontext(&in_fiber, &in_main);
    }
}

static void starter(void)
{
    call_on_stack(fiber, stacks + STACK_SIZE);
}

int main(void)
{
    operation();
    stacks = mmap(NULL, (size_t)2 * STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0);
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = stacks + STACK_SIZE, .ss_size = STACK_SIZE};
    makecontext(&start, starter, 0);
    swapcontext(&in_main, &start);
    swapcontext(&in_main, &in_fiber);
    munmap(stacks + STACK_SIZE, STACK_SIZE);
    swapcontext(&in_main, &in_fiber);
    return EXIT_SUCCESS;
}
