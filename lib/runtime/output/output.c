/* Opens the profile in the run's directory, or on node-local storage if it is to be staged. */
#include "lib/runtime/output/output.h"

#include "cct/format/secrets.h"
#include "cct/write/tree.h"
#include "lib/common/directory/shared_run_id.h"
#include "lib/common/job/environment.h"
#include "lib/common/job/identity.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/output/heartbeat.h"
#include "lib/runtime/output/placement.h"
#include "lib/runtime/output/rank_mark.h"
#include "lib/runtime/output/running_mark.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/process/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* With this after its name, a staging file is taken for no run's profile. */
#define STAGING_SUFFIX ".staged"

/* Only one thread opens the profile, so these need not take room on a small stack. */
static char chosen[PATH_MAX];
static char name[PATH_MAX];

static void describe_command(struct cct_writer *writer)
{
    static char command[CCT_COMMAND_SIZE];
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t size = read(fd, command, sizeof command - 1);
    close(fd);
    if (size <= 0)
        return;
    command[size] = '\0';
    cct_mask_command(command, (size_t)size);
    cct_writer_property(writer, "command", command);
}

static void describe_process(struct cct_writer *writer)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    cct_writer_property(writer, "host", host);
    struct run_id run = shared_run_id(&settings()->run, chosen);
    identity_write(writer, &run, settings()->job_size);
    cct_writer_property(writer, "program", program_invocation_short_name);
    cct_writer_property(writer, "unwinder", settings()->fast_unwinder ? "fast" : "libunwind");
    cct_writer_property(writer, "writer", PACKAGE_STRING);
    if (settings()->unified_memory)
        cct_writer_property(writer, "unified_memory", "yes");
    describe_command(writer);
}

/* CCT_ROOT. The first slot adds a root of its own later, and readers take the two for one. */
static bool add_root(struct cct_writer *writer)
{
    struct cct_tree tree = {.writer = writer};
    cct_frame root = cct_make_frame(CCT_MARKER_THREAD, 0);
    bool added = cct_tree_insert(&tree, 0, &root, 1) == CCT_ROOT;
    cct_map_free(&tree.traces);
    return added;
}

/* The overflow's rows will need a reserve in each of these, when it is too late to make one. */
static int prepare(struct cct_writer *writer)
{
    static const enum cct_table needed[] = {CCT_OPERATIONS, CCT_ATTRIBUTES, CCT_LAYOUTS, CCT_ROWS};
    writer->limit = settings()->max_contexts;
    describe_process(writer);
    bool has_root = add_root(writer);
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        cct_store_reserve(&writer->store, needed[i], 1);
    return writer->store.error || has_root ? writer->store.error : ENOMEM;
}

/* What there is of the file tells a reader that this process is missing from the totals. */
static int create_in_place(void *data)
{
    struct cct_writer *writer = data;
    int error = -cct_writer_create(writer, name, settings()->rank);
    error = error ? error : prepare(writer);
    if (error && writer->store.header)
        cct_writer_lose(writer, CCT_LOSS_SOURCE_FAILURES, 1);
    return error;
}

/* It is private, since the output directory may be better guarded than this one. */
static int create_staged(void *data)
{
    struct cct_writer *writer = data;
    if (strlen(name) + sizeof STAGING_SUFFIX > sizeof name)
        return ENAMETOOLONG;
    memcpy(name + strlen(name), STAGING_SUFFIX, sizeof STAGING_SUFFIX);
    int error = -cct_writer_create_private(writer, name, settings()->rank);
    error = error ? error : prepare(writer);
    if (error && writer->store.header)
        unlink(name);
    return error;
}

static bool explain(const char *directory, int cause, struct cct_error *error)
{
    return !cause || cct_fail(error, "cannot write to %s: %s", directory,
                              cause == ENODEV ? "it refuses shared mappings" : strerror(cause));
}

static bool stage_in(const char *place, struct cct_writer *writer, struct cct_error *error)
{
    return place[0] && directory_create(place, error) &&
           explain(place, placement_take_name(name, place, create_staged, writer), error);
}

/* Unless the user chose the place, this says where the profile is, and why. */
static bool stage_anywhere(struct cct_writer *writer, struct cct_error *error)
{
    const char *const places[] = {settings()->temporary, "/tmp", "/dev/shm"};
    struct cct_error ignored;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (!stage_in(places[i], writer, &ignored))
            continue;
        if (settings()->rank <= 0)
            warn_line("%s; the profile is staged in %s, and copied to %s periodically and at exit; "
                      "choose the place with --stage or " ENV_STAGE,
                      error->text, places[i], chosen);
        return true;
    }
    return false;
}

static bool create_file(struct cct_writer *writer, struct cct_error *error)
{
    if (!settings()->stage[0]) {
        int cause = placement_take_name(name, chosen, create_in_place, writer);
        if (!cause)
            staging_stand_by(writer);
        if (explain(chosen, cause, error) || cause != ENODEV || writer->store.header)
            return !cause;
    }
    if (!stage_in(settings()->stage, writer, error) && !stage_anywhere(writer, error))
        return false;
    staging_start(writer, chosen);
    return true;
}

bool output_open(struct cct_writer *writer)
{
    struct cct_error error;
    bool opened = placement_choose_directory(chosen, settings()->force, &error) &&
                  create_file(writer, &error);
    rank_mark_remove(chosen);
    if (opened) {
        running_mark_remove();
        heartbeat_start();
        return true;
    }
    warn_line("nothing will be recorded: %s; set " ENV_OUTPUT " to another directory", error.text);
    return false;
}
