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
    SEAL_LENGTH = 8,
    BLOCK_SIZE = 1U << 16U,
};

static bool make_seal(int fd, char seal[SEAL_LENGTH + 1])
{
    Bytef block[BLOCK_SIZE];
    uLong sum = 0;
    ssize_t size;
    for (off_t at = 0; (size = pread(fd, block, sizeof block, at)) > 0; at += size)
        sum = crc32(sum, block, (uInt)size);
    snprintf(seal, SEAL_LENGTH + 1, "%08x", (unsigned)sum);
    return size == 0;
}

void export_seal(FILE *out)
{
    char seal[SEAL_LENGTH + 1];
    if (fflush(out) == 0 && make_seal(fileno(out), seal))
        fsetxattr(fileno(out), ATTRIBUTE, seal, SEAL_LENGTH, 0);
}

static bool has_broken_seal(int fd)
{
    char noted[SEAL_LENGTH];
    char seal[SEAL_LENGTH + 1];
    return fgetxattr(fd, ATTRIBUTE, noted, sizeof noted) == SEAL_LENGTH &&
           !(make_seal(fd, seal) && memcmp(seal, noted, sizeof noted) == 0);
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
        !has_broken_seal(fileno(file)) &&
        (exporter->ending ? ends_with(file, exporter->ending) : exporter->recognise(file, request));
    fclose(file);
    return unchanged;
}
