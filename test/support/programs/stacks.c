/* Makes operations on stacks that are hard to walk. usage: stacks SCENARIO [ARGUMENT...] */
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static char **arguments;

FRAME static void recurse(long depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        operation();
    KEEP_FRAME();
}

static void deep(void)
{
    recurse(strtol(arguments[0], NULL, 10));
    KEEP_FRAME();
}

FRAME static void fork_left(int levels);

FRAME static void fork_right(int levels)
{
    for (int i = 0; levels == 0 && i < 2; i++)
        operation();
    if (levels > 0) {
        fork_left(levels - 1);
        fork_right(levels - 1);
    }
    KEEP_FRAME();
}

FRAME static void fork_left(int levels)
{
    if (levels == 0) {
        operation();
    } else {
        fork_left(levels - 1);
        fork_right(levels - 1);
    }
    KEEP_FRAME();
}

static void wide(void)
{
    fork_left((int)strtol(arguments[0], NULL, 10));
    KEEP_FRAME();
}

static void on_signal(int number)
{
    (void)number;
    /* The signal is raised, not sent, so this call is safe. */
    operation(); /* NOLINT(bugprone-signal-handler) */
    KEEP_FRAME();
}

static void signalled(void)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    KEEP_FRAME();
}

/* Word 0 of a frame is its caller's frame pointer, and word 1 its return address. */
FRAME static void damage(int word, uintptr_t value, int really)
{
    volatile uintptr_t *frame = __builtin_frame_address(0);
    uintptr_t saved = frame[word];
    frame[word] = really ? value : saved;
    operation();
    frame[word] = saved;
}

/* The first pass is whole, so that the second meets a remembered path. */
static void broken(void)
{
    int word = (int)strtol(arguments[0], NULL, 10);
    uintptr_t value = strtoul(arguments[1], NULL, 0);
    for (volatile int pass = 0; pass < 2 && __builtin_frame_address(0); pass++)
        damage(word, value, pass);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"deep", deep}, {"wide", wide}, {"signal", signalled}, {"broken", broken}, {0}};
    arguments = argv + 2;
    if (argc > 1)
        find_scenario(scenarios, argv[1])->run();
    return EXIT_SUCCESS;
}
