/* How a test program checks a condition, and finds the scenario that an argument names. */
#ifndef TEST_SCENARIO_H
#define TEST_SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

__attribute__((noreturn)) static inline void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: not true: %s\n", line, condition);
    exit(EXIT_FAILURE);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define SCENARIO(name) {#name, name}
/* clang-format on */

/* The list ends with a scenario that has no name. */
static inline const struct scenario *find_scenario(const struct scenario *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    EXPECT(list->name);
    return list;
}

#endif
