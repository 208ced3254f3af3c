/* Opens the profile in the run's directory, or beside it if another run is there. */
#include "lib/runtime/output.h"

#include "cct/tree.h"
#include "lib/runtime/environment.h"
#include "lib/runtime/settings.h"
#include "lib/runtime/warn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    COMMAND_SIZE = 4096,
    MAX_SEQUENCE = 10000,
};

/* The caller holds the process's lock, so these need not take room on a small stack. */
static char directory[PATH_MAX];
static char path[PATH_MAX];

static bool choose_directory(struct cct_error *error)
{
    const struct settings *options = settings();
    if (!options->directory[0])
        return cct_fail(error, "the output directory's name is too long");
    memcpy(directory, options->directory, sizeof directory);
    struct cct_census census = cct_directory_census(directory, options->run, options->force);
    if (census.other_files > 0) {
        if (snprintf(directory, sizeof directory, "%s-%s", options->directory, options->run) >=
            (int)sizeof directory)
            return cct_fail(error, "%s holds another run", options->directory);
        /* Rank 0 speaks for the ranks that share its run, but it may not be one of them. */
        if (options->rank <= 0 || access(directory, F_OK) != 0)
            warn_line("%s holds another run%s%s, so this one goes to %s%s", options->directory,
                      census.merged[0] ? " in " : "", census.merged, directory,
                      options->rank_lacks_run
                          ? "; to keep a job together, give its ranks the same " ENV_RUN_ID
                          : "");
    }
    return cct_directory_create(directory, error);
}

/* A process that called exec keeps its pid, and takes the next sequence number. */
static bool create_file(struct cct_writer *writer, struct cct_error *error)
{
    int result = -EEXIST;
    for (unsigned sequence = 0; result == -EEXIST && sequence < MAX_SEQUENCE; sequence++) {
        result = cct_file_path(path, directory, settings()->run, sequence)
                     ? cct_writer_create(writer, path, settings()->rank)
                     : -ENAMETOOLONG;
    }
    if (result != 0 && writer->store.header)
        cct_writer_lose(writer, CCT_LOSS_SOURCE_FAILURES, 1);
    return result == 0 || cct_fail(error, "cannot write to %s: %s", directory, strerror(-result));
}

static void describe_command(struct cct_writer *writer)
{
    static char command[COMMAND_SIZE];
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t size = read(fd, command, sizeof command - 1);
    close(fd);
    if (size <= 0)
        return;
    command[size] = '\0';
    for (ssize_t i = 0; i < size - 1; i++) {
        if (command[i] == '\0')
            command[i] = ' ';
    }
    cct_writer_property(writer, "command", command);
}

static void describe_process(struct cct_writer *writer)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    cct_writer_property(writer, "run", settings()->run);
    cct_writer_property(writer, "host", host);
    cct_writer_property(writer, "program", program_invocation_short_name);
    cct_writer_property(writer, "unwinder", settings()->fast_unwinder ? "fast" : "libunwind");
    cct_writer_property(writer, "writer", PACKAGE_STRING);
    describe_command(writer);
}

/* CCT_ROOT. The first slot adds a root of its own later, and readers take the two for one. */
static void add_root(struct cct_writer *writer)
{
    struct cct_tree tree = {.writer = writer};
    cct_frame root = cct_make_frame(CCT_MARK_THREAD, 0);
    cct_tree_insert(&tree, 0, &root, 1);
    cct_map_free(&tree.traces);
}

bool output_open(struct cct_writer *writer)
{
    struct cct_error error;
    if (!choose_directory(&error) || !create_file(writer, &error)) {
        warn_line("nothing will be recorded: %s; set " ENV_OUTPUT " to another directory",
                  error.text);
        return false;
    }
    describe_process(writer);
    add_root(writer);
    return true;
}
