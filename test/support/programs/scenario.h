/* For programs that run the scenarios that their arguments name. */
#ifndef TEST_SCENARIO_H
#define TEST_SCENARIO_H

#include "test/support/programs/gpu.h"
#include "test/support/programs/operation.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

__attribute__((noreturn)) static inline void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: not true: %s\n", line, condition);
    _exit(EXIT_FAILURE);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define SCENARIO(name) {#name, name}
/* clang-format on */

/* The arguments that are left. A scenario may take some. */
static char **words;

static inline long take_number(void)
{
    return strtol(*words++, NULL, 10);
}

/* The list ends with a scenario that has no name. */
static inline const struct scenario *take_scenario(const struct scenario *list)
{
    while (list->name && strcmp(list->name, *words) != 0)
        list++;
    EXPECT(list->name);
    words++;
    return list;
}

#define RUN_SCENARIOS(list, arguments)                                                             \
    for (words = (arguments) + 1; *words;)                                                         \
    take_scenario(list)->run()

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
