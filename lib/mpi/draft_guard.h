/*
 * A process that removes the draft if its rank is killed. When one rank dies, a launcher may send
 * the others SIGKILL before their own handlers have run.
 */
#ifndef MPI_DRAFT_GUARD_H
#define MPI_DRAFT_GUARD_H

#include "lib/cli/output/atomic_output.h"

/* It forks, and so comes before MPI starts. */
void draft_guard_start(void);

void draft_guard_watch(const struct atomic_output *output);

/* For a rank that has no draft, or no longer. It may be called again. */
void draft_guard_dismiss(void);

#endif
