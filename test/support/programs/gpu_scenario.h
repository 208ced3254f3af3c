/* For programs that launch through gpu.h, and run each scenario that their arguments name. */
#ifndef TEST_GPU_SCENARIO_H
#define TEST_GPU_SCENARIO_H

#include "test/support/programs/gpu.h"
#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

#include <pthread.h>
#include <unistd.h>

/* The arguments that are left. A scenario may take some. */
static char **words;

static inline long take_number(void)
{
    return strtol(*words++, NULL, 10);
}

#define RUN_SCENARIOS(list, arguments)                                                             \
    for (words = (arguments) + 1; *words;)                                                         \
    find_scenario(list, *words++)->run()

static inline pthread_t start_thread(void *(*function)(void *), void *data)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, function, data) == 0);
    return thread;
}

/* Launches on one of 2^levels call paths, which the bits of `path` choose. */
FRAME __attribute__((unused)) static void launch_on_path(unsigned path, int levels)
{
    if (levels == 0) {
        gpu_launch();
    } else if (path & 1U) {
        launch_on_path(path >> 1U, levels - 1);
        __asm__ volatile("nop");
    } else {
        launch_on_path(path >> 1U, levels - 1);
    }
    KEEP_FRAME();
}

#endif
