/* Waits three times below each of several kinds of frame, and prints whether it signs its own. */
#include "test/runtime/capture/hop.h"
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

enum {
    OTHER_STACK_SIZE = 1 << 20,
    THREAD_STACK_SIZE = 64 << 20,
};

static char other_stack[OTHER_STACK_SIZE];
static sigjmp_buf after_fault;
static volatile int pass;
static int signed_frames;

FRAME static void inner(void)
{
    signed_frames += ((void **)__builtin_frame_address(0))[1] != __builtin_return_address(0);
    operation();
    KEEP_FRAME();
}

/* A signature depends on the stack pointer, so those below differ in each pass. */
FRAME static void resized(void)
{
    char room[16 + 48 * pass];
    KEEP(room);
    inner();
    KEEP_FRAME();
}

#define LARGE(name, bytes, callee)                                                                 \
    FRAME static void name(void)                                                                   \
    {                                                                                              \
        char room[bytes];                                                                          \
        KEEP(room);                                                                                \
        callee();                                                                                  \
        KEEP_FRAME();                                                                              \
    }
LARGE(kilobytes_40, 40 << 10, inner)
LARGE(megabyte, 1 << 20, kilobytes_40)
LARGE(megabytes_40, 40 << 20, megabyte)

/* Its frame's size depends on the processor. */
FRAME static void with_vectors(void)
{
#ifdef __ARM_FEATURE_SVE
    svint32_t vector = svdup_s32(pass);
    KEEP(&vector);
#endif
    inner();
    KEEP_FRAME();
}

/* The signals are raised by this thread, so these calls are safe. */
static void handler(int number)
{
    inner(); /* NOLINT(bugprone-signal-handler) */
    if (number == SIGSEGV)
        siglongjmp(after_fault, 1);
}

FRAME static void on_alternate_stack(void)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    KEEP_FRAME();
}

/* On aarch64 its return address stays in a register. */
FRAME static void faulting_leaf(void)
{
    static int *volatile nowhere;
    *nowhere = 0; /* NOLINT(clang-analyzer-core.NullDereference) */
}

FRAME static void after_a_fault(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler}, NULL);
    if (sigsetjmp(after_fault, 1) == 0)
        faulting_leaf();
    KEEP_FRAME();
}

FRAME static void coroutine(void)
{
    resized();
    KEEP_FRAME();
}

FRAME static void in_context(void)
{
    ucontext_t caller;
    ucontext_t callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    callee.uc_link = &caller;
    makecontext(&callee, coroutine, 0);
    swapcontext(&caller, &callee);
}

static void *in_thread(void *unused)
{
    for (pass = 0; pass < 3; pass++)
        megabytes_40();
    return unused;
}

int main(void)
{
    for (pass = 0; pass < 3; pass++) {
        resized();
        megabyte();
        with_vectors();
        on_alternate_stack();
        after_a_fault();
        in_context();
    }
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    EXPECT(pthread_create(&thread, &attributes, in_thread, NULL) == 0);
    pthread_join(thread, NULL);
    puts(signed_frames ? "signed" : "plain");
    return EXIT_SUCCESS;
}
