/* A file or directory that gets its name only when it is whole, and replaces only its own kind. */
#ifndef CLI_OUTPUT_ATOMIC_OUTPUT_H
#define CLI_OUTPUT_ATOMIC_OUTPUT_H

#include "lib/common/directory/listing.h"
#include "lib/export/common/output_kind.h"

#include <stdio.h>

struct atomic_output {
    const char *path;
    struct output_kind kind;
    /* Replaces any file but a profile of another kind; never somebody else's directory. */
    bool force;
    /* Unless NULL, an existing output is replaced only if this agrees, or by force. */
    bool (*may_replace)(const struct atomic_output *output, struct cct_error *error);
    void *data;
    /* Unless NULL, the output is no more readable than these. */
    const struct listing *inputs;
    /* More permissions that it must not have, for inputs that only other nodes can see. */
    mode_t barred;

    /* Where to write: the file, or else the directory `draft`. */
    FILE *out;
    char draft[PATH_MAX];
    char target[PATH_MAX];
};

/* Only sets `target`, as beginning does too. */
bool atomic_output_locate(struct atomic_output *output, struct cct_error *error);

bool atomic_output_begin(struct atomic_output *output, struct cct_error *error);

/* Gives a whole output its name, and removes any other. False unless it has its name. */
bool atomic_output_end(struct atomic_output *output, bool whole, struct cct_error *error);

#endif
