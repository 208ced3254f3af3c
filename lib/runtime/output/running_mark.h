/*
 * An empty file that a starter holds while it has no profile. It shows that a job lives though none
 * of its profiles is being written, as between two programs of a script.
 */
#ifndef RUNTIME_OUTPUT_RUNNING_MARK_H
#define RUNTIME_OUTPUT_RUNNING_MARK_H

/* When the runtime is loaded into a starter, and the directory is the run's. */
void running_mark_make(const char *directory);

/* For nodes that cannot see its lock. A starter has no thread of ours, so those that record do it.
 */
void running_mark_beat(void);

/* When the starter has a profile, or ends. Safe in a signal handler, and in a child of vfork. */
void running_mark_remove(void);

#endif
