/* Which run and rank a process belongs to, as the job's launcher tells it. */
#ifndef CCT_LAUNCHER_H
#define CCT_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CCT_RUN_ID_SIZE = 64
};

/* The id inherited in GPUCCT_RUN_ID, else the launcher's job and step, else a new one. */
void cct_run_id(char id[CCT_RUN_ID_SIZE]);

/* This process's rank as its launcher gives it, or CCT_NO_RANK. */
int32_t cct_rank(void);

/* It has a rank, but each rank makes up its own run id and takes the others for other runs. */
bool cct_rank_lacks_run(void);

/* As in `mpirun a : b`. Only Open MPI says so. */
bool cct_job_has_several_programs(void);

#endif
