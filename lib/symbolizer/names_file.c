/* The file is a profile that has only modules, symbols and calls. A rename replaces it whole. */
#include "lib/symbolizer/names_file.h"

#include "cct/base/file.h"
#include "cct/format/suffix.h"
#include "cct/write/image.h"
#include "lib/analysis/symbols/symbol_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* It starts as the profile's does, with the run, the host and the process, and adds our own id. */
static void choose_name(struct names_file *file, int profile)
{
    char proc_path[sizeof file->directory_path];
    char target[PATH_MAX] = "";
    snprintf(proc_path, sizeof proc_path, CCT_OWN_FD "%d", profile);
    const char *stem =
        readlink(proc_path, target, sizeof target - 1) > 0 ? basename(target) : "run";
    const char *end = strchrnul(stem, '\0');
    for (const char *suffix = stem; (suffix = strstr(suffix, CCT_FILE_SUFFIX)); suffix++)
        end = suffix;
    snprintf(file->name, sizeof file->name, "%.*s-%ld" CCT_NAMES_SUFFIX, (int)(end - stem), stem,
             (long)getpid());
}

void names_file_place(struct names_file *file, const struct symbolizer_message *message)
{
    int directory = message->fds[REQUEST_DIRECTORY_FD];
    if (file->name[0]) {
        dup3(directory, file->directory, O_CLOEXEC);
        return;
    }
    file->directory = fcntl(directory, F_DUPFD_CLOEXEC, 0);
    snprintf(file->directory_path, sizeof file->directory_path, CCT_OWN_FD "%d", file->directory);
    choose_name(file, message->fds[REQUEST_PROFILE_FD]);
}

static int replace(const struct names_file *file, const struct cct_profile *profile)
{
    char draft[sizeof file->name + sizeof ".new"];
    snprintf(draft, sizeof draft, "%s.new", file->name);
    int fd = openat(file->directory, draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, CCT_FILE_MODE);
    if (fd < 0)
        return errno;
    int error = cct_image_write(profile, fd);
    if (close(fd) != 0 && !error)
        error = errno;
    if (!error && renameat(file->directory, draft, file->directory, file->name) != 0)
        error = errno;
    if (error)
        unlinkat(file->directory, draft, 0);
    return error;
}

static void notice_removals(struct names_file *file)
{
    const struct known_names *known = &file->run->known;
    for (uint32_t i = 1; !file->has_all && i < known->files.count; i++)
        file->has_all = access(known->files.at[i].path, F_OK) != 0;
    if (faccessat(file->directory, file->name, F_OK, 0) != 0)
        file->records = 0;
}

int names_file_update(struct names_file *file)
{
    notice_removals(file);
    struct symbol_writer writer;
    struct cct_profile profile;
    bool filled = symbol_writer_init(&writer);
    writer.only_new = !file->has_all;
    filled = filled && symbol_writer_fill(&writer, file->run, &profile);
    int error = filled ? 0 : ENOMEM;
    uint64_t records = filled ? (uint64_t)writer.symbols.count - 1 + writer.calls.count - 1 : 0;
    if (filled && (records > file->records || file->is_outdated)) {
        error = replace(file, &profile);
        file->records = error ? 0 : records;
        file->is_outdated = false;
    }
    symbol_writer_free(&writer);
    return error;
}
