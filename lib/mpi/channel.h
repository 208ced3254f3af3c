/* All that the merge asks of MPI. An error in MPI itself ends the job, as it does by default. */
#ifndef MPI_CHANNEL_H
#define MPI_CHANNEL_H

#include "cct/base/error.h"

#include <stddef.h>

enum {
    /* The rank that chooses which profiles count, and writes the file. */
    ROOT = 0
};

/* Bytes that have been received, for the receiver to free. A NUL follows them. */
struct parcel {
    void *bytes;
    size_t size;
};

void channel_open(void);
void channel_close(void);
int channel_rank(void);
int channel_ranks(void);

/* Parcels between two ranks arrive in order. Sending may wait until the other receives. */
void channel_send(int to, const void *bytes, size_t size);
struct parcel channel_receive(int from);

/* A rank from which a parcel has come; without `waits`, -1 if there is none yet. */
int channel_sender(bool waits);

/* Every rank calls the next three. Here each gets the root's bytes. */
void channel_broadcast(void *bytes, size_t size);

/* The bits that any rank has. */
unsigned channel_union(unsigned bits);

/* Whether all have succeeded. If not, the first that failed has given its `error`. */
bool channel_agree(bool succeeded, const struct cct_error *error);

/* Says why, and ends the job. */
_Noreturn void channel_abort(const char *cause);

/* A rank without the memory to take part would leave the others waiting. */
static inline void channel_need(bool has_memory)
{
    if (!has_memory)
        channel_abort("out of memory");
}

#endif
