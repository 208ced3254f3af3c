/* Which job and rank a process belongs to, as the job's launcher tells it. */
#ifndef COMMON_JOB_LAUNCHER_H
#define COMMON_JOB_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    JOB_ID_SIZE = 512
};

/* False if no launcher names one. */
bool launcher_job_id(char id[JOB_ID_SIZE]);

/* Of what all ranks share, beside the id, and another launch with the same id may not. */
uint64_t launch_hash(void);

/* Of the one command, such as mpirun or srun, that numbered the ranks; 0 if nothing names it. */
uint32_t step_hash(void);

/* This process's rank, or CCT_NO_RANK; and the number of ranks, or 0 if that is not known. */
int32_t launcher_rank(void);
uint32_t launcher_job_size(void);

/* False without a rank, and for the rank 0 of a batch script or of a job of one task. */
bool has_other_ranks(void);

/* As in `mpirun a : b`. Only Open MPI says so. */
bool job_has_several_programs(void);

#endif
