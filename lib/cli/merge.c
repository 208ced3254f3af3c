/* gpucct merge: writes runs into one file that needs no binaries. */
#include "cct/format/suffix.h"
#include "lib/analysis/util/selection.h"
#include "lib/cli/output/atomic_output.h"
#include "lib/cli/reading/options.h"
#include "lib/cli/reading/remarks.h"
#include "lib/common/directory/run_members.h"
#include "lib/export/merged/merged.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "usage: gpucct merge -o OUT [OPTION...] DIR...\n"
    "\n"
    "Writes one file with every process of the runs, and the names and lines of their\n"
    "call paths. Every command reads it as it does a directory, on any machine and\n"
    "after the binaries are gone. A DIR may be such a file.\n"
    "\n"
    "  -o, --output OUT     the file; an earlier result is replaced only if the new\n"
    "                       one has all its processes\n"
    "      --force          replace OUT, unless it is a process's own profile\n"
    "      --rank LIST      only these ranks, as in 0,3,8-15\n" SEARCH_PATH_HELP "\n"
    "example: gpucct merge -o job.gpucct prof\n";

static const struct option known[] = {VALUE_OPTION("output", 'o', VALUE_TEXT),
                                      FLAG_OPTION("force", 'f'),
                                      RANK_OPTION,
                                      SEARCH_PATH_OPTION,
                                      HELP_OPTION,
                                      {0}};

struct inputs {
    struct listing listing;
    const char *ranks;
    /* The existing output, once it is among them. */
    struct stat existing;
};

static bool is_input(const struct run_member *member, const struct run_member *entries,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (entries[i].has_header && identities_are_equal(&member->identity, &entries[i].identity))
            return true;
    }
    return false;
}

static bool keeps_all_members(const struct inputs *inputs)
{
    const struct listing *listing = &inputs->listing;
    struct run_member *entries = list_run_members(listing);
    size_t given = listing->count - listing->fallbacks;
    bool keeps = entries != NULL;
    for (size_t i = given; keeps && i < listing->count; i++)
        keeps = entries[i].place.offset && selection_has(inputs->ranks, entries[i].identity.rank) &&
                (entries[i].better ? entries[i].better < entries + given
                                   : is_input(&entries[i], entries, given));
    free(entries);
    return keeps;
}

/* It becomes the last input, for it may have names, or a sound copy, that the others have lost. */
static bool take_in_existing(const struct atomic_output *output, struct cct_error *error)
{
    struct inputs *inputs = output->data;
    struct stat now;
    if (stat(output->target, &now) != 0 || now.st_ino == inputs->existing.st_ino)
        return true;
    if (output->draft[0])
        return cct_fail(error, "another merge wrote %s meanwhile; choose another file with -o",
                        output->path);
    inputs->existing = now;
    size_t given = inputs->listing.count;
    if (!list_profiles(&inputs->listing, output->target, error))
        return false;
    inputs->listing.fallbacks = inputs->listing.count - given;
    return keeps_all_members(inputs) ||
           cct_fail(error,
                    "%s is damaged, or has processes that the new result would lack, and may be "
                    "their only copy; choose another file with -o, or replace it with --force",
                    output->path);
}

static bool write_merged(struct atomic_output output, struct run *run, char *const *paths,
                         struct cct_error *error)
{
    struct inputs inputs = {.listing.adds_runs = true, .ranks = run->options.ranks};
    struct listing *listing = &inputs.listing;
    output.may_replace = take_in_existing;
    output.data = &inputs;
    output.inputs = listing;
    while (*paths && list_profiles(listing, *paths, error))
        paths++;
    bool begun = !*paths && atomic_output_begin(&output, error);
    bool written =
        begun &&
        atomic_output_end(&output, merged_write(fileno(output.out), run, listing, error), error);
    listing_free(listing);
    return written;
}

static bool is_file_name(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0 &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

static int merge_runs(struct arguments *arguments)
{
    struct reading_options options = {0};
    if (!read_options(arguments, take_reading_option, &options))
        return arguments->status;
    struct atomic_output output = {.path = option_value(arguments, "output"),
                                   .force = option_value(arguments, "force"),
                                   .kind.signature = CCT_MERGED_SIGNATURE,
                                   .kind.signature_offset = sizeof(struct cct_header) +
                                                            offsetof(struct cct_chunk, reserved)};
    if (!output.path || optind == arguments->count)
        return complain(
            "merge needs a file to write and a run to read: gpucct merge -o OUT DIR...");
    if (!is_file_name(output.path))
        return complain("%s is no plain file; give -o a name such as job" CCT_FILE_SUFFIX,
                        output.path);
    struct run_options run_options;
    if (!make_run_options(&run_options, &options))
        return EXIT_BAD_USAGE;
    struct run run;
    struct cct_error error = {"out of memory"};
    bool merged = run_init(&run, &run_options) &&
                  write_merged(output, &run, arguments->words + optind, &error);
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
