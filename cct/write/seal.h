/* Gives a store's file its checksums, although other threads may go on writing to the store. */
#ifndef CCT_WRITE_SEAL_H
#define CCT_WRITE_SEAL_H

#include "cct/write/store.h"

/*
 * From now on, what is written to the store stays in memory. Takes no lock and calls no malloc.
 * Returns 0 or an errno; after a failure the file is sound, and has no checksums.
 */
int cct_store_seal(struct cct_store *store);

/*
 * Takes the checksums away, and brings the file up to date for good. The caller keeps others from
 * appending. A value that changes in the very moment when its chunk is put back is lost.
 */
int cct_store_unseal(struct cct_store *store);

#endif
