/* Creating the file is what elects the first starter, on any file system. */
#include "lib/common/directory/shared_run_id.h"

#include "cct/base/clock.h"
#include "cct/base/file.h"
#include "cct/base/hash.h"
#include "cct/format/format.h"
#include "lib/common/directory/file_name.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    /* The first may not have written yet. */
    MAX_TRIES = 50,
    PAUSE_MS = 10,
};

static bool offer(const char *path, uint32_t number)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CCT_FILE_MODE);
    if (fd < 0)
        return false;
    bool written = cct_file_write(fd, &number, sizeof number, 0) == 0;
    if (close(fd) == 0 && written)
        return true;
    unlink(path);
    return false;
}

static bool take(const char *path, uint32_t *number)
{
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (fd < 0)
            return false;
        ssize_t size = read(fd, number, sizeof *number);
        close(fd);
        if (size != 0)
            return size == sizeof *number;
        cct_sleep_ns(PAUSE_MS * CCT_NS_PER_MS);
    }
    return false;
}

struct run_id shared_run_id(const struct run_id *run, const char *directory)
{
    /* Only one thread opens the profile, and may have a small stack. */
    static char path[PATH_MAX];
    struct run_id shared = *run;
    if (!run->joins_at_ns)
        return shared;
    shared.starter = 0;
    shared.starter_rank = CCT_NO_RANK;
    bool has_path = mark_path(path, directory, &shared, CCT_NO_RANK, SHARED_ID_FILE);
    shared.starter = run->starter;
    if (!has_path || (!offer(path, run->starter) && !take(path, &shared.starter)))
        shared.starter = (uint32_t)cct_hash_string(0, directory);
    return shared;
}
