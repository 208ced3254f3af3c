/*
 * An empty file that stands for a rank until the rank has a profile. It keeps the rank's place in
 * its launch, and at the end tells a rank that used no GPU from one whose profile is missing.
 */
#ifndef RUNTIME_OUTPUT_RANK_MARK_H
#define RUNTIME_OUTPUT_RANK_MARK_H

/* When the runtime is loaded. Only the first process of a rank makes the mark. A starter gets its
 * running mark here too. */
void rank_mark_start(void);

/* When any process of the rank tries to record, whether or not it can. */
void rank_mark_remove(const char *directory);

/* With the process's exit status. Safe in a signal handler, and in a child of vfork. */
void rank_mark_end(int status);

#endif
