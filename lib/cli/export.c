/* gpucct export: writes a run in another tool's format. */
#include "lib/export/export.h"
#include "cct/directory.h"
#include "lib/cli/cli.h"
#include "lib/cli/reading.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: gpucct export DIR --format FORMAT [--metric METRIC] [--ranges] [-o FILE]\n"
    "\n"
    "Writes the run in DIR for another tool. Nothing is folded away or shortened.\n"
    "\n"
    "      --format folded  one line for each path, for flame graphs:\n"
    "                       main;solve;clEnqueueNDRangeKernel;<gpu kernel>;axpy 120\n"
    "      --metric METRIC  the value to write (default: launches); `gpucct report\n"
    "                       --help` lists them\n"
    "      --ranges         start each path with its open NVTX ranges, as [name] or\n"
    "                       [domain:name]\n"
    "  -o, --output FILE    write there and not to standard output; FILE is replaced\n"
    "                       only by a whole result\n"
    "\n"
    "example: gpucct export prof --format folded --metric kernel_ns | flamegraph.pl\n";

static const struct exporter *find_exporter(const char *format)
{
    for (const struct exporter *exporter = exporters; format && exporter->name; exporter++) {
        if (strcmp(exporter->name, format) == 0)
            return exporter;
    }
    if (format)
        remark("unknown format '%s'; choose --format folded", format);
    else
        remark("export needs a format; add --format folded");
    return NULL;
}

/* Returns 0 or an errno. */
static int write_and_close(FILE *out, const struct exporter *exporter,
                           const struct export_request *request)
{
    if (!out)
        return errno;
    int error = exporter->write(out, request) ? 0 : ENOMEM;
    if (ferror(out))
        error = errno;
    return fclose(out) != 0 && !error ? errno : error;
}

static int write_file(const char *path, const struct exporter *exporter,
                      const struct export_request *request)
{
    /* Devices, pipes and links such as /dev/stdout are written through, not replaced. */
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "w"), exporter, request);

    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.%ld.new", path, (long)getpid()) >= (int)sizeof draft)
        return ENAMETOOLONG;
    FILE *out = fopen(draft, "wx");
    if (!out)
        return errno;
    int error = write_and_close(out, exporter, request);
    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error)
        unlink(draft);
    return error;
}

static int write_run(const struct reading *reading, const struct exporter *exporter,
                     const struct tree *tree, const char *output)
{
    struct export_request request = {tree, reading->metric};
    remark_on_losses(&reading->run);
    if (run_total(&reading->run, reading->metric) == 0)
        remark("%s is 0 throughout this run; choose another with --metric",
               reading->run.metrics.at[reading->metric].name);
    if (!output || strcmp(output, "-") == 0)
        return exporter->write(stdout, &request) ? 0 : complain("out of memory");
    int error = write_file(output, exporter, &request);
    return error ? complain("cannot write %s: %s; choose another file with -o", output,
                            strerror(error))
                 : 0;
}

static int export_run(struct arguments *arguments)
{
    static const struct option known[] = {{"format", required_argument, NULL, 'f'},
                                          {"metric", required_argument, NULL, 'm'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"ranges", no_argument, NULL, 'r'},
                                          HELP_OPTION,
                                          {0}};
    const char *format = NULL;
    const char *metric = "launches";
    const char *output = NULL;
    bool ranges = false;
    for (int option; (option = next_option(arguments, ":ho:", known)) != OPTIONS_END;) {
        if (option == OPTIONS_STOP)
            return arguments->status;
        format = option == 'f' ? optarg : format;
        metric = option == 'm' ? optarg : metric;
        output = option == 'o' ? optarg : output;
        ranges |= option == 'r';
    }
    if (output && cct_is_profile_name(basename(output)))
        return complain("%s is a profile's name; choose another file with -o", output);
    const struct exporter *exporter = find_exporter(format);
    if (!exporter)
        return EXIT_BAD_USAGE;
    struct reading reading;
    struct tree ranged = {0};
    int status;
    if (!reading_open(&reading, directory_operand(arguments), metric))
        status = EXIT_BAD_USAGE;
    else if (ranges && !tree_under_ranges(&ranged, &reading.paths.tree, true))
        status = complain("out of memory");
    else
        status = write_run(&reading, exporter, ranges ? &ranged : &reading.paths.tree, output);
    tree_free(&ranged);
    reading_close(&reading);
    return status;
}

const struct command export_command = {"export", "write a run in another tool's format", help,
                                       export_run, NULL};
