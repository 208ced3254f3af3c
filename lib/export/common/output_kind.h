/* How an existing file or directory is known for one of ours, of the same kind. */
#ifndef EXPORT_COMMON_OUTPUT_KIND_H
#define EXPORT_COMMON_OUTPUT_KIND_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct output_kind {
    /* A text that it has, and where: by default at the very start. */
    const char *signature;
    size_t signature_offset;
    /* It is gzipped, and the signature is in what that holds. */
    bool is_zipped;
    /* Only for a directory: the file that has the signature, and a search for others' files. */
    const char *signed_file;
    bool (*find_foreign)(const char *directory, char foreign[PATH_MAX]);
};

#endif
