/* POSIX access control lists, as Linux keeps them in extended attributes. */
#ifndef CLI_OUTPUT_ACL_H
#define CLI_OUTPUT_ACL_H

#include <linux/posix_acl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    MAX_ACL_ENTRIES = 1024
};

struct acl_entry {
    /* ACL_USER, ACL_GROUP_OBJ and so on. */
    uint16_t tag;
    /* Its bits are those of S_IRWXO. */
    uint16_t rights;
    uint32_t id;
};

struct acl {
    size_t count;
    struct acl_entry at[MAX_ACL_ENTRIES];
};

/* ACL_TYPE_ACCESS or ACL_TYPE_DEFAULT. It has no entries if there is none; false on an error. */
bool acl_read(struct acl *acl, const char *path, int type);

/* Gives a file this list, or none, and then `mode`. At no time does it allow more than `mode`. */
bool acl_apply(const struct acl *acl, const char *path, mode_t mode);

#endif
