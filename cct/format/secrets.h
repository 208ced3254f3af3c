/* Keeps tokens, passwords, keys and URLs' credentials out of a profile's command line. */
#ifndef CCT_SECRETS_H
#define CCT_SECRETS_H

#include "cct/read/reader.h"

enum {
    /* With its NUL. A longer command line is cut. */
    CCT_COMMAND_SIZE = 4096
};

/*
 * `text` has `size` bytes and then a NUL. Masks its secrets, and puts spaces for the NULs between
 * its arguments. It never grows, and nothing is allocated.
 */
void cct_mask_command(char *text, size_t size);

/* The same in a reader's copy, from property `first` on, since older writers masked nothing. */
void cct_mask_profile(struct cct_profile *profile, uint32_t first);

#endif
