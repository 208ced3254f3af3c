/* One descriptor for each build id, whichever process sent it first. */
#include "lib/symbolizer/held_files.h"

#include "cct/base/clock.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    /* Those that were copied or are deleted: a program that compiles code may make any number. */
    MOST_NAMELESS = 256
};

struct held_file {
    /* The key, as in struct run_module. */
    const char *identity;
    uint64_t file_size;
    int64_t modified_ns;
    /* -1 once it has been let go. */
    int fd;
    struct stat status;
};

static struct run *the_run;
static TABLE_OF(struct held_file) files;
static uint32_t nameless;

bool held_files_init(struct run *run)
{
    the_run = run;
    return TABLE_INIT(files, modified_ns);
}

static bool is_overwritten(const struct held_file *file)
{
    struct stat now;
    return file->fd >= 0 && (fstat(file->fd, &now) != 0 || now.st_size != file->status.st_size ||
                             cct_timespec_ns(now.st_mtim) != cct_timespec_ns(file->status.st_mtim));
}

void held_files_add(struct symbolizer_message *message)
{
    struct held_file wanted = {message->build_id[0]
                                   ? pool_text(&the_run->strings, message->build_id)
                                   : pool_raw(&the_run->strings, message->path),
                               message->request.file_size, message->request.modified_ns, .fd = -1};
    uint32_t index = table_add(&files.table, &wanted);
    struct held_file *file = &files.at[index];
    if (!index || file->fd >= 0 || fstat(message->fds[REQUEST_MODULE_FD], &file->status) != 0)
        return;
    file->fd = message->fds[REQUEST_MODULE_FD];
    message->fds[REQUEST_MODULE_FD] = -1;
    nameless += file->status.st_nlink == 0;
}

static const struct held_file *file_of(const struct run_module *module)
{
    struct held_file key = {module->identity, module->file_size, module->modified_ns, .fd = -1};
    uint32_t index = table_find(&files.table, &key);
    return index ? &files.at[index] : NULL;
}

int held_files_open(const struct run_module *module)
{
    const struct held_file *file = file_of(module);
    return file && !is_overwritten(file) ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

void held_files_check(uint32_t first_frame)
{
    for (uint32_t i = first_frame; i < the_run->known.frames.count; i++) {
        struct resolved_frame *frame = &the_run->known.frames.at[i];
        const struct run_module *module = run_module_of(the_run, frame->frame);
        const struct held_file *file = module ? file_of(module) : NULL;
        frame->provisional |= file && is_overwritten(file);
    }
}

bool held_files_trim(void)
{
    if (nameless <= MOST_NAMELESS)
        return false;
    for (uint32_t i = 1; nameless > MOST_NAMELESS / 2; i++) {
        struct held_file *file = &files.at[i];
        if (file->fd < 0 || file->status.st_nlink != 0)
            continue;
        close(file->fd);
        file->fd = -1;
        nameless--;
    }
    return true;
}
