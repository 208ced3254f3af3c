/* Removes a draft, also when a signal ends the command before it is whole. */
#ifndef CLI_OUTPUT_REMOVAL_H
#define CLI_OUTPUT_REMOVAL_H

#include <signal.h>
#include <stdbool.h>
#include <string.h>

/* A file, or a directory with all that is in it. `parent` is as for unlinkat. */
void remove_tree(int parent, const char *name);

/* One draft at a time, whose path must last until cancel_removal. */
void remove_if_interrupted(const char *draft);
void cancel_removal(void);

/* The signals that count as interruptions. */
sigset_t interruption_set(void);

static inline bool is_dots(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

#endif
