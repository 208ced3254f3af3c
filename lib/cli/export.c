/* gpucct export: writes a run in another tool's format. */
#include "lib/export/export.h"
#include "cct/directory.h"
#include "lib/analysis/spelling.h"
#include "lib/cli/cli.h"
#include "lib/cli/reading.h"
#include "lib/cli/result.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const char help[] =
    "usage: gpucct export DIR --format FORMAT [OPTION...]\n"
    "\n"
    "Writes the run in DIR for another tool.\n"
    "\n"
    "      --metric METRIC  the metric to write, or to show first; `gpucct report\n"
    "                       --help` lists them\n"
    "      --ranges         start each path with its open NVTX ranges, as [name] or\n"
    "                       [domain:name]\n" SELECTION_HELP
    "  -o, --output OUT     where to write; by default text goes to standard output.\n"
    "                       Only a whole result replaces OUT, and only an earlier one\n"
    "      --force          replace the file OUT, unless it is a profile\n"
    "\n"
    "example: gpucct export prof --format folded --metric kernel_ns | flamegraph.pl\n"
    "\n"
    "formats:\n";

struct options {
    const char *format;
    const char *output;
    bool ranges;
    bool force;
    struct reading_options reading;
};

static void print_formats(void)
{
    for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
        printf("  %-11s %s\n", (*exporter)->name, (*exporter)->summary);
}

static const struct exporter *find_exporter(const char *format)
{
    struct spelling spelling = {.typed = format};
    for (const struct exporter *const *exporter = exporters; format && *exporter; exporter++) {
        if (strcasecmp((*exporter)->name, format) == 0)
            return *exporter;
        spelling_offer(&spelling, (*exporter)->name);
    }
    if (format)
        remark("unknown format '%s'; the nearest is %s, and `gpucct export --help` lists them all",
               format, spelling.nearest);
    else
        remark("export needs a format, such as --format folded; `gpucct export --help` lists them");
    return NULL;
}

/* Opening a pipe would wait for a writer. */
static FILE *open_if_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

/* By its contents too, since it may be reached through a link or have been renamed. */
static bool is_profile(const char *path)
{
    char start[CCT_MAGIC_SIZE];
    FILE *file = open_if_regular(path);
    bool found = file && fread(start, sizeof start, 1, file) == 1 &&
                 memcmp(start, CCT_MAGIC, sizeof start) == 0;
    if (file)
        fclose(file);
    return found || cct_is_profile_name(basename(path));
}

static bool is_recognised(const struct exporter *exporter, const struct export_request *request,
                          const char *path)
{
    FILE *file = exporter->recognise ? open_if_regular(path) : NULL;
    bool recognised = file && exporter->recognise(file, request);
    if (file)
        fclose(file);
    return recognised;
}

static bool write_result(const struct exporter *exporter, const struct export_request *request,
                         const struct options *options, struct cct_error *error)
{
    if (!options->output || strcmp(options->output, "-") == 0)
        return exporter->write
                   ? exporter->write(stdout, request, error)
                   : cct_fail(error, "%s writes a directory; name one with -o", exporter->name);
    bool force = options->force || is_recognised(exporter, request, options->output);
    struct result result = {.path = options->output,
                            .signature = exporter->signature,
                            .signature_offset = exporter->signature_offset,
                            .is_zipped = exporter->is_zipped,
                            .entries = exporter->entries,
                            .force = force};
    if (!result_begin(&result, error))
        return false;
    bool whole = exporter->write ? exporter->write(result.out, request, error)
                                 : exporter->fill(result.draft, request, error);
    return result_end(&result, whole, error);
}

static int write_run(struct reading *reading, const struct exporter *exporter,
                     const struct options *options)
{
    struct run *run = &reading->run;
    struct tree ranged = {0};
    struct cct_error error = {"out of memory"};
    struct export_request request = {run, options->ranges ? &ranged : &reading->paths.tree,
                                     reading->metric};
    remark_on_losses(run);
    bool written = (!options->ranges || tree_under_ranges(&ranged, &reading->paths.tree, true)) &&
                   write_result(exporter, &request, options, &error);
    reading_remark(reading);
    tree_free(&ranged);
    return written ? 0 : complain("%s", error.text);
}

static bool parse(struct arguments *arguments, struct options *options)
{
    static const struct option known[] = {{"format", required_argument, NULL, 'f'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"ranges", no_argument, NULL, 'r'},
                                          {"force", no_argument, NULL, 'F'},
                                          READING_OPTIONS,
                                          HELP_OPTION,
                                          {0}};
    for (int option; (option = next_option(arguments, ":ho:", known)) != OPTIONS_END;) {
        if (option == OPTIONS_STOP)
            return false;
        options->format = option == 'f' ? optarg : options->format;
        options->output = option == 'o' ? optarg : options->output;
        options->ranges |= option == 'r';
        options->force |= option == 'F';
        take_reading_option(&options->reading, option);
    }
    return true;
}

/* In the current directory, named after the run's. */
static const char *default_output(char name[PATH_MAX], const char *path, const char *suffix)
{
    char *whole = realpath(path, NULL);
    snprintf(name, PATH_MAX, "%s%s", basename(whole ? whole : path), suffix);
    free(whole);
    remark("writing %s", name);
    return name;
}

static int export_run(struct arguments *arguments)
{
    struct options options = {0};
    if (!parse(arguments, &options))
        return arguments->status;
    if (options.output && is_profile(options.output))
        return complain("%s is a profile, or is named like one; choose another file with -o",
                        options.output);
    const struct exporter *exporter = find_exporter(options.format);
    if (!exporter)
        return EXIT_BAD_USAGE;
    const char *path = directory_operand(arguments);
    char name[PATH_MAX];
    struct reading reading;
    int status = EXIT_BAD_USAGE;
    if (reading_open(&reading, path, &options.reading)) {
        if (!options.output && exporter->suffix)
            options.output = default_output(name, path, exporter->suffix);
        status = write_run(&reading, exporter, &options);
    }
    reading_close(&reading);
    return status;
}

const struct command export_command = {"export", "write a run in another tool's format", help,
                                       export_run, print_formats};
