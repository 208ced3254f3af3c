/* Keeps the variables that attach gpucct, for a program that drops them from an environment. */
#ifndef RUNTIME_INHERIT_INHERITANCE_H
#define RUNTIME_INHERIT_INHERITANCE_H

#include <stddef.h>

/* For the constructor, once the environment is set up. Keeps nothing outside a run. */
void inheritance_remember(void);

/* What a driver must find in a variable that the program has removed; or NULL. */
char *inheritance_value(const char *name);

/*
 * Calls `start` with `environment`, which may be NULL, and what that lacks: the first `added`
 * entries. Uses only the stack, and so is safe in a signal handler and after vfork.
 */
typedef int inheritance_start(char *const *environment, size_t added, void *data);
int inheritance_pass(char *const *environment, inheritance_start *start, void *data);

#endif
