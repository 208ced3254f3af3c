/* For the command before it starts a program, and for the runtime before the program's exec. */
#include "lib/common/elf/program_path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int check_program(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return access(path, X_OK) == 0 ? 0 : errno;
}

int find_program(char path[PATH_MAX], const char *name)
{
    if (strchr(name, '/') || !name[0])
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ? check_program(path) : ENAMETOOLONG;
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", length ? length : 1, length ? folders : ".", name);
        if (check_program(path) == 0)
            return 0;
        folders += length;
        if (!*folders)
            return ENOENT;
    }
}
