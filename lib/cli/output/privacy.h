/* Who may read an output, so that it tells nobody what its inputs would not. */
#ifndef CLI_OUTPUT_PRIVACY_H
#define CLI_OUTPUT_PRIVACY_H

#include "lib/common/directory/listing.h"

/* The permissions that a new file at `target` must not have. */
mode_t privacy_of_inputs(const struct listing *inputs, const char *target);

/* The same for just these files, without the files of names beside them. */
mode_t privacy_of_files(const struct listing *files, const char *target);

/* Whether a file's own permissions let everybody read it. */
bool is_public(const char *path);

#endif
