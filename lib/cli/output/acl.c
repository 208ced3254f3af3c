/* Converts from and to the kernel's little-endian form, which spares us libacl. */
#include "lib/cli/output/acl.h"

#include <endian.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define ACCESS_LIST "system.posix_acl_access"
#define DEFAULT_LIST "system.posix_acl_default"

enum {
    STORED_VERSION = 2
};

struct stored_acl {
    uint32_t version;
    struct acl_entry at[MAX_ACL_ENTRIES];
};

/* It is its own inverse. */
static struct acl_entry converted(struct acl_entry entry)
{
    return (struct acl_entry){le16toh(entry.tag), le16toh(entry.rights), le32toh(entry.id)};
}

static bool is_absent(int error)
{
    return error == ENODATA || error == ENOTSUP;
}

bool acl_read(struct acl *acl, const char *path, int type)
{
    struct stored_acl stored;
    ssize_t size = getxattr(path, type == ACL_TYPE_ACCESS ? ACCESS_LIST : DEFAULT_LIST, &stored,
                            sizeof stored);
    acl->count = size > 0 ? ((size_t)size - sizeof stored.version) / sizeof *stored.at : 0;
    for (size_t i = 0; i < acl->count; i++)
        acl->at[i] = converted(stored.at[i]);
    return size >= 0 || is_absent(errno);
}

bool acl_apply(const struct acl *acl, const char *path, mode_t mode)
{
    struct stored_acl stored = {.version = htole32(STORED_VERSION)};
    for (size_t i = 0; i < acl->count; i++) {
        stored.at[i] = converted(acl->at[i]);
        /* chmod sets these two. */
        if (acl->at[i].tag == ACL_MASK || acl->at[i].tag == ACL_OTHER)
            stored.at[i].rights = 0;
    }
    size_t size = sizeof stored.version + acl->count * sizeof *stored.at;
    bool is_set = acl->count ? setxattr(path, ACCESS_LIST, &stored, size, 0) == 0
                             : removexattr(path, ACCESS_LIST) == 0 || is_absent(errno);
    return is_set && chmod(path, mode) == 0;
}
