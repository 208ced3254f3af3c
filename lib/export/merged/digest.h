/* A member's digest: what a report needs of one process once its paths are in the sums. */
#ifndef EXPORT_MERGED_DIGEST_H
#define EXPORT_MERGED_DIGEST_H

#include "lib/export/merged/packer.h"

/* Fills an empty packer. */
void digest_pack(struct packer *packer, const struct cct_profile *profile);

#endif
