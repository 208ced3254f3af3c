/*
 * Captures stacks in which seeded garbage has replaced return addresses, saved frame pointers and
 * the frame pointer itself: on the first thread, on another, and on a coroutine's stack.
 * usage: scrambled SEED STACKS-IN-EACH-PLACE LIBRARY...
 */
#include <gpucct/gpucct.h>

#include "test/runtime/capture/hop_libraries.h"
#include "test/support/programs/scenario.h"
#include "test/support/random.h"

#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    ROUTE_LENGTH = 6,
    MAX_FRAMES = 64,
    MAX_TARGETS = 1024,
    MOST_DAMAGES = 3,
    STACK_SIZE = 1 << 20,
    STACKS_PER_ROUTE = 10,
};

#define UNSIGNED(word) ((word) & ((1ULL << 48U) - 1))

/* Its table finds the caller from the frame pointer, to which it adds `error` during the call. */
gpucct_handle_t capture_with_frame_pointer_off_by(uintptr_t error);
#ifdef __aarch64__
#define BODY                                                                                       \
    "stp x29, x30, [sp, -16]!; mov x29, sp\n"                                                      \
    ".cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8\n"                            \
    "add x29, x29, x0; bl gpucct_context; ldp x29, x30, [sp], 16; ret\n"
#else
#define BODY                                                                                       \
    "push %rbp; mov %rsp, %rbp; .cfi_def_cfa %rbp, 16; .cfi_offset %rbp, -16\n"                    \
    "add %rdi, %rbp; call gpucct_context@PLT; pop %rbp; ret\n"
#endif
__asm__(".pushsection .text\n capture_with_frame_pointer_off_by: .cfi_startproc\n" BODY
        ".cfi_endproc\n .popsection");

/* What a walk may follow: the places of return addresses, and of pointers into the stack. */
struct targets {
    volatile uintptr_t *places[MAX_TARGETS];
    uint32_t count;
};

static uint64_t seed;
static long stacks_wanted;
static long stacks;
static long changed;
static uintptr_t trampoline;
/* The coroutine's stack ends here, and nothing can be read for as far again. */
static uintptr_t cliff;
static uintptr_t *route_top;

static void find_targets(struct targets *targets, uintptr_t *lowest)
{
    void *callers[MAX_FRAMES];
    int depth = backtrace(callers, MAX_FRAMES);
    targets->count = 0;
    for (uintptr_t *at = lowest; at < route_top && targets->count < MAX_TARGETS; at++) {
        int is_target = *at > (uintptr_t)at && *at <= (uintptr_t)route_top;
        for (int i = 0; i < depth; i++)
            is_target |= UNSIGNED(*at) == (uintptr_t)callers[i];
        if (is_target)
            targets->places[targets->count++] = at;
    }
}

static uintptr_t garbage(const struct targets *targets, uintptr_t right)
{
    uint64_t bits = random_next(&seed);
    volatile uintptr_t *other = targets->places[random_below(&seed, targets->count)];
    uintptr_t nudge = (uintptr_t)random_below(&seed, 64) - 32;
    const uintptr_t kinds[] = {0,
                               nudge,
                               bits,
                               UNSIGNED(bits) / 16 * 16,
                               right + nudge,
                               right + 8 * nudge,
                               right ^ 1ULL << bits % 64,
                               *other,
                               (uintptr_t)other,
                               (uintptr_t)hops[bits % hop_count].call,
                               trampoline,
                               cliff + nudge,
                               cliff + 8 * nudge};
    return kinds[random_below(&seed, sizeof kinds / sizeof *kinds)];
}

/* It damages only its callers' frames, and mends them before it returns. */
__attribute__((noinline)) static gpucct_handle_t capture_damaged(const struct targets *targets,
                                                                 uint32_t damages)
{
    volatile uintptr_t *places[MOST_DAMAGES];
    uintptr_t right[MOST_DAMAGES];
    uintptr_t near = (uintptr_t)places;
    uintptr_t error = damages && !random_below(&seed, 5) ? garbage(targets, near) - near : 0;
    for (uint32_t i = 0; i < damages; i++) {
        places[i] = targets->places[random_below(&seed, targets->count)];
        right[i] = *places[i];
        *places[i] = garbage(targets, right[i]);
    }
    gpucct_handle_t context = capture_with_frame_pointer_off_by(error);
    while (damages-- > 0)
        *places[damages] = right[damages];
    return context;
}

/* Whole stacks come between, so that the damaged ones meet a remembered path and cannot spoil it.
 */
static int at_leaf(const struct hop *rest, int size)
{
    (void)rest;
    static struct targets targets;
    static gpucct_handle_t whole;
    static volatile uint32_t turn;
    find_targets(&targets, __builtin_dwarf_cfa());
    for (turn = 0; turn <= 2 * STACKS_PER_ROUTE; turn++) {
        uint32_t damages = turn % 2 * (1 + random_below(&seed, MOST_DAMAGES));
        gpucct_handle_t context = capture_damaged(&targets, damages);
        whole = turn == 0 ? context : whole;
        EXPECT(context != GPUCCT_NO_CONTEXT && (turn % 2 || context == whole));
        stacks += turn % 2;
        changed += context != whole;
    }
    return size;
}

static void take_routes(void)
{
    static struct hop route[ROUTE_LENGTH + 1] = {[ROUTE_LENGTH] = {at_leaf}};
    /* Below this function's own variables. */
    route_top = __builtin_alloca(sizeof *route_top);
    for (long i = 0; i < stacks_wanted / STACKS_PER_ROUTE; i++) {
        for (int hop = 0; hop < ROUTE_LENGTH; hop++)
            route[hop] = hops[random_below(&seed, hop_count)];
        (void)NEXT_HOP(route, (int)(1 + random_below(&seed, 200)));
    }
    route_top = NULL;
}

static void *in_thread(void *unused)
{
    take_routes();
    return unused;
}

static void note_trampoline(int number)
{
    (void)number;
    trampoline = (uintptr_t)__builtin_return_address(0); /* NOLINT(bugprone-signal-handler) */
}

int main(int argc, char **argv)
{
    EXPECT(argc > 3);
    seed = strtoull(argv[1], NULL, 10);
    stacks_wanted = strtol(argv[2], NULL, 10);
    for (int i = 3; i < argc; i++)
        load_hops(argv[i]);
    signal(SIGUSR1, note_trampoline);
    raise(SIGUSR1);
    char *stack = mmap(NULL, (size_t)2 * STACK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE) == 0);
    cliff = (uintptr_t)stack + STACK_SIZE;

    take_routes();
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, in_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    ucontext_t caller;
    ucontext_t callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    callee.uc_link = &caller;
    makecontext(&callee, take_routes, 0);
    swapcontext(&caller, &callee);
    printf("stacks=%ld changed=%ld\n", stacks, changed);
    return EXIT_SUCCESS;
}
