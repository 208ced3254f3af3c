/*
 * Most formats have no room for a checksum, so it is in an extended attribute. A copy, a file that
 * was written through a stream and one on NFS may have none, and are judged by their form alone.
 */
#include "lib/export/common/unchanged.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

#define ATTRIBUTE "user.gpucct.crc32"

enum {
    CHECKSUM_LENGTH = 8,
    BLOCK_SIZE = 1U << 16U,
};

static bool compute_checksum(int fd, char checksum[CHECKSUM_LENGTH + 1])
{
    Bytef block[BLOCK_SIZE];
    uLong sum = 0;
    ssize_t size;
    for (off_t at = 0; (size = pread(fd, block, sizeof block, at)) > 0; at += size)
        sum = crc32(sum, block, (uInt)size);
    snprintf(checksum, CHECKSUM_LENGTH + 1, "%08x", (unsigned)sum);
    return size == 0;
}

void export_store_checksum(FILE *out)
{
    char checksum[CHECKSUM_LENGTH + 1];
    if (fflush(out) == 0 && compute_checksum(fileno(out), checksum))
        fsetxattr(fileno(out), ATTRIBUTE, checksum, CHECKSUM_LENGTH, 0);
}

static bool has_wrong_checksum(int fd)
{
    char noted[CHECKSUM_LENGTH];
    char checksum[CHECKSUM_LENGTH + 1];
    return fgetxattr(fd, ATTRIBUTE, noted, sizeof noted) == CHECKSUM_LENGTH &&
           !(compute_checksum(fd, checksum) && memcmp(checksum, noted, sizeof noted) == 0);
}

static bool ends_with(FILE *file, const char *ending)
{
    bool same = fseek(file, -(long)strlen(ending), SEEK_END) == 0;
    while (same && *ending)
        same = fgetc(file) == *ending++;
    return same;
}

bool export_is_unchanged(const char *path, const struct exporter *exporter,
                         const struct export_request *request)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool unchanged =
        !has_wrong_checksum(fileno(file)) &&
        (exporter->ending ? ends_with(file, exporter->ending) : exporter->recognise(file, request));
    fclose(file);
    return unchanged;
}
