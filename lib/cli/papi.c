/* gpucct papi: runs a PAPI tool with a run's events preloaded. */
#include "lib/cli/cli.h"
#include "lib/cli/launch.h"
#include "lib/cli/reading.h"
#include "lib/cli/spelling.h"
#include "lib/runtime/environment.h"
#include "sde/catalog.h"
#include "sde/requests.h"

#if HAVE_SDE
#include "sde/libsde.h"
#endif

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: gpucct papi DIR -- COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs a PAPI tool with the events of the run in DIR, which may still be going on.\n"
    "The values are those at the moment the tool starts. `gpucct events DIR` lists\n"
    "the names. One that the run does not have is refused, where PAPI would print -1.\n"
    "\n"
    "examples:\n"
    "  gpucct papi prof -- papi_command_line " SDE_PREFIX "launches.fn.solve\n"
    "  gpucct papi prof -- papi_native_avail -i sde:::\n";

struct name_check {
    struct catalog catalog;
    const char *directory;
    bool failed;
};

/* A name that had to be changed ends with a hash, so people type the subject, or its last part. */
static void offer_event(const struct event *event, void *spelling)
{
    spelling_offer(spelling, event->name);
    if (!event->subject)
        return;
    int prefix = (int)(strchr(strchr(event->name, '.') + 1, '.') + 1 - event->name);
    const char *last_colon = strrchr(event->subject, ':');
    const char *forms[] = {event->subject, last_colon ? last_colon + 1 : event->subject};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        char typed[SPELLING_SIZE];
        snprintf(typed, sizeof typed, "%.*s%s", prefix, event->name, forms[i]);
        spelling_offer_as(spelling, event->name, typed);
    }
}

static void check_name(const char *name, void *data)
{
    struct name_check *check = data;
    struct event event;
    if (catalog_find(&check->catalog, name, &event))
        return;
    struct spelling spelling = {.typed = name};
    uint32_t named = catalog_metric_of(&check->catalog, name);
    check->failed = true;
    if (!check_present(check->catalog.paths->tree.run, named))
        return;
    for (uint32_t metric = 1; metric < check->catalog.paths->tree.run->metrics.count; metric++) {
        if (!named || metric == named)
            catalog_visit(&check->catalog, metric, named != 0, offer_event, &spelling);
    }
    remark("unknown event " SDE_PREFIX "%s; the nearest is " SDE_PREFIX
           "%s, and `gpucct events %s` lists them all",
           name, spelling.nearest, check->directory);
}

static bool check_run(const char *directory, char *const *words)
{
    struct reading reading;
    struct name_check check = {.directory = directory};
    check.failed = !reading_open(&reading, directory, NULL);
    if (!check.failed && !catalog_build(&check.catalog, &reading.paths)) {
        remark("out of memory");
        check.failed = true;
    }
    if (!check.failed) {
        remark_on_losses(&reading.run);
        requests_visit(words, check_name, &check);
    }
    catalog_free(&check.catalog);
    reading_close(&reading);
    return !check.failed;
}

static bool check_papi(void)
{
    struct cct_error error = {
        "this gpucct was built without PAPI; install PAPI 7 and build it again"};
#if HAVE_SDE
    papi_sde_fptr_struct_t table;
    if (libsde_load(&table, &error))
        return true;
#endif
    remark("%s", error.text);
    return false;
}

/* A path with a space cannot be preloaded, but its folder can be searched. */
static bool preload(char *library)
{
    if (can_preload(library))
        return environment_append("LD_PRELOAD", library);
    *strrchr(library, '/') = '\0';
    return environment_append("LD_LIBRARY_PATH", library) &&
           environment_append("LD_PRELOAD", PAPI_PRELOAD);
}

static int run_tool(struct arguments *arguments)
{
    static const struct option known[] = {HELP_OPTION, {0}};
    if (next_option(arguments, "+:h", known) == OPTIONS_STOP)
        return arguments->status;
    char **words = arguments->words + optind;
    const char *directory = words[0];
    if (directory)
        words += words[1] && strcmp(words[1], "--") == 0 ? 2 : 1;
    if (directory && words[0] && strcmp(words[0], "--help") == 0) {
        print_command_help(arguments->command);
        return 0;
    }
    if (!directory || !words[0])
        return complain(
            "papi needs a directory and a tool: gpucct papi DIR -- COMMAND [ARGUMENT...]");
    if (!check_run(directory, words) || !check_papi())
        return EXIT_BAD_USAGE;

    char library[PATH_MAX];
    char absolute[PATH_MAX];
    if (!find_library(library, PAPI_PRELOAD))
        return complain("cannot find %s; run gpucct from where `make install` put it", library);
    if (!realpath(directory, absolute) || setenv(ENV_PROFILE, absolute, 1) != 0 ||
        !preload(library))
        return complain("cannot set up the environment: %s", strerror(errno));
    execvp(words[0], words);
    explain_program(words[0], errno);
    return EXIT_BAD_USAGE;
}

const struct command papi_command = {"papi", "run a PAPI tool on a run's events", help, run_tool,
                                     NULL};
