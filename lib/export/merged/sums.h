/* Stores a run's paths, kernels and their values, for merge_sums.h. */
#ifndef EXPORT_MERGED_SUMS_H
#define EXPORT_MERGED_SUMS_H

#include "lib/analysis/run/run.h"
#include "lib/export/merged/packer.h"

/* Fills an empty packer. The run's kernels must not have been sorted, nor its paths named. */
void sums_pack(struct packer *packer, struct run *run);

#endif
