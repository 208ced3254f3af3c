/*
 * Starts fibers as their libraries do. usage: fiber_starts call|none|WORD main|thread [WORD]
 * A WORD is a number or "function": the fiber's first return address, and one that damages it.
 */
#include "test/runtime/capture/repeat.h"
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    STACK_SIZE = 1 << 20
};

/* None has unwind tables. Each saves the old stack in `saved`, and `leave_fiber` goes back to it.
 */
void jump_on_stack(void (*function)(void), void *top, void **saved);
void call_on_stack(void (*function)(void), void *top, void **saved);
void leave_fiber(void *saved);
#ifdef __aarch64__
#define PAIRS(op)                                                                                  \
    op " x29, x30, [sp]; " op " x19, x20, [sp, 16]; " op " x21, x22, [sp, 32]\n" op                \
       " x23, x24, [sp, 48]; " op " x25, x26, [sp, 64]; " op " x27, x28, [sp, 80]\n"
#define SAVE "sub sp, sp, 96\n" PAIRS("stp") "mov x9, sp; str x9, [x2]\n"
#define JUMP "ldr x30, [x1], 8; mov sp, x1; br x0\n"
#define CALL "mov sp, x1; blr x0; brk 0\n"
#define LEAVE "mov sp, x0\n" PAIRS("ldp") "add sp, sp, 96; ret\n"
#else
#define SAVE "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdx)\n"
#define JUMP "mov %rsi, %rsp; jmp *%rdi; ud2\n"
#define CALL "mov %rsi, %rsp; call *%rdi; ud2\n"
#define LEAVE "mov %rdi, %rsp; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
#endif
#define FUNCTION(name, body)                                                                       \
    __asm__(".text\n.type " name ", @function\n" name ":\n" body ".size " name ", . - " name)
FUNCTION("jump_on_stack", SAVE JUMP);
FUNCTION("call_on_stack", SAVE CALL);
FUNCTION("leave_fiber", LEAVE);

static const char *start;
static const char *damage = "";
static char *stack;
static void *saved;

__attribute__((aligned(64))) static void must_not_return(void)
{
    abort();
}

static uintptr_t word_of(const char *text)
{
    return strcmp(text, "function") == 0 ? (uintptr_t)must_not_return : strtoul(text, NULL, 0);
}

FRAME static void task(void)
{
    volatile uintptr_t *return_address = (uintptr_t *)__builtin_frame_address(0) + 1;
    uintptr_t right = *return_address;
    if (damage[0])
        *return_address = word_of(damage);
    operation();
    *return_address = right;
}

FRAME static void scheduler(void)
{
    task();
    KEEP_FRAME();
}

FRAME static void fiber_main(void)
{
    scheduler();
    leave_fiber(saved);
    KEEP_FRAME();
}

static void run_fiber(void)
{
    uintptr_t *top = (uintptr_t *)(stack + STACK_SIZE);
    if (strcmp(start, "call") == 0) {
        call_on_stack(fiber_main, top, &saved);
        return;
    }
    *--top = word_of(start);
    jump_on_stack(fiber_main, top, &saved);
}

/* A page that cannot be read ends the stack, which lies below the thread's own. */
static void run_fibers(void)
{
    stack = mmap(NULL, STACK_SIZE + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE);
    repeat(run_fiber);
}

/* The callers' frames are too far up to be seen, so only the stack's place tells damage. */
FRAME static void *far_below_callers(void *unused)
{
    volatile char room[1 << 16] = {0};
    if (strcmp(start, "none") == 0)
        task();
    else
        run_fibers();
    return room[0] ? NULL : unused;
}

int main(int argc, char **argv)
{
    start = argv[1];
    damage = argc > 3 ? argv[3] : "";
    pthread_t thread;
    operation();
    if (strcmp(argv[2], "main") == 0)
        far_below_callers(NULL);
    else if (pthread_create(&thread, NULL, far_below_callers, NULL) == 0)
        pthread_join(thread, NULL);
    return EXIT_SUCCESS;
}
