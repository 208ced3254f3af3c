/* Which process a profile is of, and which run: properties that are read without the rest. */
#ifndef COMMON_JOB_IDENTITY_H
#define COMMON_JOB_IDENTITY_H

#include "cct/read/mapping.h"
#include "lib/common/job/run_id.h"

struct cct_writer;

struct identity {
    /* Empty until the process has written it. */
    char run[RUN_NAME_SIZE];
    /* Hashes: of the run's name and key, the starter, the host, and the pid, rank and clocks. */
    uint64_t launch;
    uint64_t starter;
    uint64_t host;
    uint64_t process;
    uint64_t start_unix_ns;
    /* As in struct run_id. */
    uint32_t step;
    int32_t starter_rank;
    int32_t rank;
    /* 0 if it is not known. */
    uint32_t job_size;
};

void identity_write(struct cct_writer *writer, const struct run_id *run, uint32_t job_size);

/* False if not even the header can be read. Other damage leaves the run unknown. */
bool identity_read(struct identity *identity, struct cct_place place);

uint64_t launch_of(const char *run, uint32_t key);

/* Whether both are of one process. A copy that has lost its properties is known by its header. */
bool identities_are_equal(const struct identity *a, const struct identity *b);

/* Whether they are of two runs. A profile whose run is unknown is apart from none. */
bool identities_are_apart(const struct identity *a, const struct identity *b);

#endif
