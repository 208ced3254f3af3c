/* Keeps tokens, passwords, keys and URLs' credentials out of a profile's command line. */
#ifndef CCT_FORMAT_SECRETS_H
#define CCT_FORMAT_SECRETS_H

#include <stddef.h>

enum {
    /* With its NUL. A longer command line is cut. */
    CCT_COMMAND_SIZE = 4096
};

/*
 * `text` has `size` bytes and then a NUL. Masks its secrets, and puts spaces for the NULs between
 * its arguments. It never grows, and nothing is allocated.
 */
void cct_mask_command(char *text, size_t size);

#endif
