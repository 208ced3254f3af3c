/* Starts a program of ours in such a way that the profiled one cannot tell. */
#ifndef RUNTIME_OS_DAEMON_H
#define RUNTIME_OS_DAEMON_H

#include <stdbool.h>

/*
 * No wait() finds it and no SIGCHLD tells of it. It has its own session, every signal blocked, and
 * of our descriptors only `input`, as its standard input. Returns 0 or an errno.
 */
int daemon_start(const char *path, int input);

/* Whether those that our descendants start become our children, which wait() does find. */
bool daemon_adopts_orphans(void);

#endif
