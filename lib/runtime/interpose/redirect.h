/*
 * Puts functions of ours in front of the C library's. Exporting their names would do that only
 * where gpucct is preloaded or linked directly, and not where a driver or a library loads it.
 */
#ifndef RUNTIME_INTERPOSE_REDIRECT_H
#define RUNTIME_INTERPOSE_REDIRECT_H

#include <stdbool.h>

/*
 * Both are only for our constructor: then no other thread is loading. This one sets `*original`,
 * and has the loader give `hook` from now on. False if there is no such function, or if the program
 * has one of its own, which it calls directly. The runtime's own calls are never redirected.
 */
bool redirect(const char *name, void (*hook)(void), void *original);

#define REDIRECT(name, hook, original) redirect(name, (void (*)(void))(hook), &(original))

/* Also changes what the loader had bound before. */
void redirect_imports(void);

#endif
