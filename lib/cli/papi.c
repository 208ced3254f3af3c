/* gpucct papi: runs a PAPI tool with a run's events preloaded. */
#include "lib/cli/cli.h"
#include "lib/cli/launch.h"
#include "lib/cli/reading.h"
#include "lib/cli/spelling.h"
#include "lib/runtime/environment.h"
#include "sde/plugin.h"
#include "sde/requests.h"
#include "sde/special_events.h"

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
    "Each read gives the values of that moment. `gpucct events DIR` lists\n"
    "the names. One that the run does not have is refused, where PAPI would print -1.\n"
    "\n"
    "examples:\n"
    "  gpucct papi prof -- papi_command_line " SDE_PREFIX "launches.fn.solve\n"
    "  gpucct papi prof -- papi_native_avail -i sde:::\n";

struct name_check {
    const struct index *index;
    const char *directory;
    struct spelling spelling;
    bool failed;
};

/* A name that had to be changed ends with a hash, so people type the subject, or its last part. */
static void offer_event(struct event event, void *data)
{
    struct name_check *check = data;
    const char *subject = event.subject->name;
    char name[EVENT_NAME_SIZE];
    subject_event_name(event.subject, event_metric(check->index, event)->name, name);
    spelling_offer(&check->spelling, name);
    if (!subject)
        return;
    int prefix = (int)(strchr(strchr(name, '.') + 1, '.') + 1 - name);
    const char *last_colon = strrchr(subject, ':');
    const char *forms[] = {subject, last_colon ? last_colon + 1 : subject};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        char typed[SPELLING_SIZE];
        snprintf(typed, sizeof typed, "%.*s%s", prefix, name, forms[i]);
        spelling_offer_as(&check->spelling, name, typed);
    }
}

/* Contexts are many, and are tried only for a name that looks like one's. */
static void find_nearest(struct name_check *check, const char *name, uint32_t named)
{
    const struct index *index = check->index;
    enum event_scope last = strstr(name, ".ctx") ? EVENT_CONTEXT : EVENT_RANGE;
    check->spelling = (struct spelling){.typed = name};
    for (uint32_t metric = 1; metric < index->live->run.metrics.count; metric++) {
        for (enum event_scope scope = 0; (!named || metric == named) && scope <= last; scope++)
            index_visit(index, metric, scope, offer_event, check);
    }
    for (int i = 0; i < SDE_GROUP_COUNT; i++)
        spelling_offer(&check->spelling, sde_groups[i].name);
}

static void check_name(const char *name, void *data)
{
    struct name_check *check = data;
    struct event event = index_find(check->index, name);
    bool present = check_present(&check->index->live->run, event.metric);
    if (present && ((event.subject && event.metric) || sde_group_named(name)))
        return;
    check->failed = true;
    if (present && is_extra_event(name)) {
        remark(SDE_PREFIX "%s exists only inside the profiled process; read it there, under "
                          "`gpucct run --papi`",
               name);
    } else if (present) {
        find_nearest(check, name, event.metric);
        const char *second = check->spelling.runner_up;
        remark("unknown event " SDE_PREFIX "%s; the nearest is " SDE_PREFIX
               "%s, %s%s%sand `gpucct events %s` lists them all",
               name, check->spelling.nearest, second[0] ? "then " SDE_PREFIX : "", second,
               second[0] ? ", " : "", check->directory);
    }
}

static bool check_run(const char *directory, char *const *words)
{
    struct event_reading reading;
    struct name_check check = {.index = &reading.index, .directory = directory};
    check.failed = !event_reading_open(&reading, directory);
    if (!check.failed)
        requests_visit(words, check_name, &check);
    event_reading_close(&reading);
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
           environment_append("LD_PRELOAD", PAPI_PLUGIN_FILE);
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
    if (!find_library(library, PAPI_PLUGIN_FILE))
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
