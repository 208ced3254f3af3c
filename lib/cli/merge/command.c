/* gpucct merge: writes runs into one file that needs no binaries. */
#include "lib/cli/merge/command.h"

#include "cct/format/suffix.h"
#include "lib/cli/common/launch.h"
#include "lib/cli/reading/options.h"
#include "lib/cli/reading/remarks.h"
#include "lib/export/merged/merged.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Under the libraries. Only it links MPI. */
#define MPI_PROGRAM "gpucct/gpucct-merge-mpi"

static const char help[] =
    "usage: gpucct merge -o OUT [OPTION...] DIR...\n"
    "\n"
    "Writes one compressed file with every process of the runs, and the names and\n"
    "lines of their call paths. Every command reads it as it does a directory, on any\n"
    "machine and after the binaries are gone. A DIR may be such a file.\n"
    "\n"
    "  -o, --output OUT     the file; an earlier result is replaced only if the new\n"
    "                       one has all its processes\n"
    "      --force          replace OUT, unless it is a process's own profile\n"
    "      --mpi            run as an MPI job: each rank reads a share of DIR,\n"
    "                       or what its own node has there, and rank 0 writes OUT\n"
    "      --rank LIST      only these ranks, as in 0,3,8-15\n" SEARCH_PATH_HELP "\n"
    "example: gpucct merge -o job.gpucct prof\n"
    "         mpirun -n 64 gpucct merge --mpi -o job.gpucct prof\n";

static const struct option known[] = {VALUE_OPTION("output", 'o', VALUE_TEXT),
                                      FLAG_OPTION("force", 'f'),
                                      FLAG_OPTION("mpi", 'M'),
                                      RANK_OPTION,
                                      SEARCH_PATH_OPTION,
                                      HELP_OPTION,
                                      {0}};

static bool write_merged(struct merge_request *request, struct run *run, struct cct_error *error)
{
    struct atomic_output *file = &request->output.file;
    struct listing *listing = &request->output.listing;
    char *const *path = request->paths;
    while (*path && list_profiles(listing, *path, error))
        path++;
    bool written =
        !*path && atomic_output_begin(file, error) &&
        atomic_output_end(file, merged_write(fileno(file->out), run, listing, error), error);
    listing_free(listing);
    return written;
}

static bool is_file_name(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0 &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

bool merge_request_read(struct merge_request *request, struct arguments *arguments)
{
    struct reading_options options = {0};
    if (!read_options(arguments, take_reading_option, &options))
        return false;
    const char *path = option_value(arguments, "output");
    merge_output_init(&request->output, path, option_value(arguments, "force"), options.ranks);
    request->paths = arguments->words + optind;
    arguments->status = EXIT_BAD_USAGE;
    if (!path || optind == arguments->count)
        return !complain(
            "merge needs a file to write and a run to read: gpucct merge -o OUT DIR...");
    if (!is_file_name(path))
        return !complain("%s is no plain file; give -o a name such as job" CCT_FILE_SUFFIX, path);
    return make_run_options(&request->options, &options);
}

/* The process becomes that program, and so stays the rank that the launcher has started. */
static int merge_with_mpi(char **words)
{
    char path[PATH_MAX];
    if (!find_library(path, MPI_PROGRAM))
        return complain("--mpi needs %s, which is built only where configure finds MPI; build "
                        "gpucct with MPI, or merge on one node without --mpi",
                        path);
    words[0] = path;
    execv(path, words);
    return complain("cannot run %s: %s; install gpucct again", path, strerror(errno));
}

static int merge_runs(struct arguments *arguments)
{
    struct merge_request request;
    if (!merge_request_read(&request, arguments))
        return arguments->status;
    if (option_value(arguments, "mpi"))
        return merge_with_mpi(arguments->words);
    struct run run;
    struct cct_error error = {"out of memory"};
    bool merged = run_init(&run, &request.options) && write_merged(&request, &run, &error);
    if (merged)
        remark_on_files(&run);
    run_free(&run);
    return merged ? 0 : complain("%s", error.text);
}

const struct command merge_command = {
    .name = "merge",
    .summary = "pack runs into one file that has their names",
    .help = help,
    .letters = ":ho:",
    .options = known,
    .run = merge_runs,
};
