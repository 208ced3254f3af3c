/* gpucct run: prepares the directory and the environment, then becomes the program. */
#include "lib/cli/common/command.h"
#include "cct/base/clock.h"
#include "cct/format/format.h"
#include "lib/cli/common/launch.h"
#include "lib/cli/run/interpreter.h"
#include "lib/cli/run/run_directory.h"
#include "lib/common/directory/claim.h"
#include "lib/common/directory/directory.h"
#include "lib/common/job/environment.h"
#include "lib/common/job/run_variables.h"
#include "lib/common/text/option_values.h"
#include "lib/common/text/parse.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: gpucct run [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs PROGRAM and records every CUDA and OpenCL launch, copy, fill, allocation,\n"
    "release and wait on its call path. The program's streams, signals and exit\n"
    "status stay its own. The profile can be read at any time, even after a kill.\n"
    "\n"
    "  -o, --output DIR   where to write (default: gpucct-PROGRAM-RUN)\n"
    "      --force        first remove another run's profiles from DIR\n"
    "      --cuda SOURCE  cupti (default); sanitizer, which sees more of the driver's\n"
    "                     events but has no device times; or off\n"
    "      --delay TIME   begin to record TIME after the launch starts\n"
    "      --duration TIME\n"
    "                     record for TIME; the program then runs on unrecorded\n"
    "      --from-profiler-start\n"
    "                     record only from each cudaProfilerStart to the next\n"
    "                     cudaProfilerStop; --duration counts from the first\n"
    "      --trace        also record a timeline, for `export --format perfetto`\n"
    "      --trace-limit SIZE\n"
    "                     the same, with at most SIZE for each process, at 32 bytes\n"
    "                     an operation (default: " TIMELINE_LIMIT_DEFAULT ")\n"
    "      --max-contexts N\n"
    "                     past N in a process, new work goes to <overflow>\n"
    "                     (default: " MAX_CONTEXTS_DEFAULT ")\n"
    "      --stage DIR    record in DIR, on the node's own storage, and copy from\n"
    "                     there; automatic where the output refuses shared mappings\n"
    "      --stage-period TIME\n"
    "                     how often to copy, besides at exit (default: " STAGE_PERIOD_DEFAULT "s)\n"
    "      --unified-memory\n"
    "                     also record page migrations and faults (cupti only)\n"
    "      --unwinder U   fast (default) or libunwind\n"
    "      --python P     on (default), or off for the interpreter's own frames in\n"
    "                     place of Python's functions and lines\n"
    "      --kokkos K     on (default), or off to stay out of Kokkos, and so to do\n"
    "                     without its labels and regions\n"
    "      --papi WORDS   the program's own PAPI events: auto (default) if it links\n"
    "                     PAPI, on, or off; or with the extras of a list such as\n"
    "                     counters,durations,allocations\n"
    "\n"
    "A linked program takes these from " ENV_OUTPUT ", " ENV_FORCE ", " ENV_CUDA ",\n" ENV_DELAY
    ", " ENV_DURATION ", " ENV_FROM_PROFILER_START ",\n" ENV_TRACE ", " ENV_TRACE_LIMIT
    ", " ENV_MAX_CONTEXTS ", " ENV_STAGE ",\n" ENV_STAGE_PERIOD ", " ENV_UNIFIED_MEMORY
    ", " ENV_UNWINDER ", " ENV_PYTHON ",\n" ENV_KOKKOS " and " ENV_PAPI
    ", and so does this command where no option\nis given.\n"
    "\n"
    "example: gpucct run -o prof -- ./solver --steps 100\n";

static const struct option known[] = {VALUE_OPTION("output", 'o', VALUE_TEXT),
                                      FLAG_OPTION("force", 'f'),
                                      VALUE_OPTION("cuda", 'c', VALUE_WORD),
                                      VALUE_OPTION("unwinder", 'u', VALUE_WORD),
                                      FLAG_OPTION("unified-memory", 'm'),
                                      VALUE_OPTION("python", 'y', VALUE_WORD),
                                      VALUE_OPTION("kokkos", 'k', VALUE_WORD),
                                      VALUE_OPTION("papi", 'p', VALUE_WORD),
                                      VALUE_OPTION("delay", 'd', VALUE_TIME),
                                      VALUE_OPTION("duration", 'r', VALUE_TIME),
                                      FLAG_OPTION("from-profiler-start", 'a'),
                                      FLAG_OPTION("trace", 't'),
                                      VALUE_OPTION("trace-limit", 'l', VALUE_SIZE),
                                      VALUE_OPTION("max-contexts", 'n', VALUE_COUNT),
                                      VALUE_OPTION("stage", 's', VALUE_TEXT),
                                      VALUE_OPTION("stage-period", 'e', VALUE_TIME),
                                      HELP_OPTION,
                                      {0}};

struct options {
    const char *output;
    const char *cuda;
    const char *unwinder;
    const char *python;
    const char *kokkos;
    const char *papi;
    const char *timeline_limit;
    const char *max_contexts;
    const char *stage;
    const char *stage_period;
    const char *delay;
    const char *duration;
    bool from_profiler_start;
    /* Inside another run, such a time counts from this command. */
    bool has_time_option;
    bool timeline;
    bool force;
    /* The variable may be the outer run's. */
    bool has_force_option;
    bool unified_memory;
    enum cuda_source source;
};

static const char *setting(const struct arguments *arguments, const char *option,
                           const char *variable)
{
    const char *value = option_value(arguments, option);
    return value ? value : environment_value(variable);
}

static struct options options_of(const struct arguments *arguments)
{
    return (struct options){
        .output = setting(arguments, "output", ENV_OUTPUT),
        .cuda = setting(arguments, "cuda", ENV_CUDA),
        .unwinder = setting(arguments, "unwinder", ENV_UNWINDER),
        .python = setting(arguments, "python", ENV_PYTHON),
        .kokkos = setting(arguments, "kokkos", ENV_KOKKOS),
        .papi = setting(arguments, "papi", ENV_PAPI),
        .timeline_limit = setting(arguments, "trace-limit", ENV_TRACE_LIMIT),
        .max_contexts = setting(arguments, "max-contexts", ENV_MAX_CONTEXTS),
        .stage = setting(arguments, "stage", ENV_STAGE),
        .stage_period = setting(arguments, "stage-period", ENV_STAGE_PERIOD),
        .delay = setting(arguments, "delay", ENV_DELAY),
        .duration = setting(arguments, "duration", ENV_DURATION),
        .from_profiler_start = option_value(arguments, "from-profiler-start") ||
                               environment_flag(ENV_FROM_PROFILER_START),
        .has_time_option = option_value(arguments, "delay") || option_value(arguments, "duration"),
        .timeline = option_value(arguments, "trace") || option_value(arguments, "trace-limit") ||
                    environment_flag(ENV_TRACE),
        .force = option_value(arguments, "force") || environment_flag(ENV_FORCE),
        .has_force_option = option_value(arguments, "force"),
        .unified_memory =
            option_value(arguments, "unified-memory") || environment_flag(ENV_UNIFIED_MEMORY),
    };
}

static bool check_flags(void)
{
    static const char *const flags[] = {ENV_TRACE, ENV_FORCE, ENV_UNIFIED_MEMORY,
                                        ENV_FROM_PROFILER_START, NULL};
    const char *const *flag = flags;
    while (*flag && !environment_flag_is_unclear(*flag))
        flag++;
    if (*flag)
        remark("%s cannot be '%s'; give " FLAG_CHOICES, *flag, environment_value(*flag));
    return !*flag;
}

static bool check_options(struct options *options)
{
    if (!cuda_source_named(options->cuda, &options->source))
        remark("unknown CUDA source '%s'; choose " CUDA_SOURCES, options->cuda);
    else if (options->source == CUDA_BY_SANITIZER && !HAVE_SANITIZER)
        remark(
            "this gpucct was built without the Sanitizer API; run `make setup` and build it again");
    else if (options->unified_memory && options->source != CUDA_BY_CUPTI)
        remark(
            "only CUPTI reports unified memory; leave out --unified-memory, or use --cuda cupti");
    else if (!unwinder_named(options->unwinder, &(bool){0}))
        remark("unknown unwinder '%s'; choose " UNWINDERS, options->unwinder);
    else if (options->python && !parse_flag(options->python, &(bool){0}))
        remark("unknown Python setting '%s'; choose on or off", options->python);
    else if (options->kokkos && !parse_flag(options->kokkos, &(bool){0}))
        remark("unknown Kokkos setting '%s'; choose on or off", options->kokkos);
    else if (!papi_setting_named(options->papi, &(struct papi_setting){0}))
        remark("unknown PAPI setting '%s'; choose " PAPI_CHOICES, options->papi);
    else if (options->timeline && !timeline_limit_named(options->timeline_limit, &(uint64_t){0}))
        remark("the trace's limit cannot be '%s'; give " TIMELINE_LIMIT_CHOICES,
               options->timeline_limit);
    else if (!max_contexts_named(options->max_contexts, &(uint32_t){0}))
        remark("the limit on contexts cannot be '%s'; give " MAX_CONTEXTS_CHOICES,
               options->max_contexts);
    else if (!period_named(options->stage_period, &(uint32_t){0}))
        remark("the staging period cannot be '%s'; give " PERIOD_CHOICES, options->stage_period);
    else if (!delay_named(options->delay, &(uint64_t){0}))
        remark("the delay cannot be '%s'; give " DELAY_CHOICES, options->delay);
    else if (!duration_named(options->duration, &(uint64_t){0}))
        remark("the duration cannot be '%s'; give " DURATION_CHOICES, options->duration);
    else if (options->from_profiler_start && options->source == CUDA_OFF)
        remark("cudaProfilerStart is not seen with CUDA off; leave out --from-profiler-start, or "
               "use --cuda cupti");
    else
        return true;
    return false;
}

/* Makes the option absolute, in `path`. */
static bool prepare_stage(char path[PATH_MAX], struct options *options)
{
    struct cct_error error;
    const char *given = stage_named(options->stage);
    if (!given)
        return true;
    if (!given[0] || !directory_path(path, given, NULL, NULL))
        cct_fail(&error, "the staging directory's name is empty or too long");
    else if (directory_create(path, &error))
        options->stage = path;
    if (options->stage != path)
        remark("%s; choose another directory with --stage", error.text);
    return options->stage == path;
}

/*
 * Inside a run, --force asks to replace what that has recorded, and a live run is never replaced.
 * So this becomes a launch of its own, in `path`, and is not added either.
 */
static bool avoid_outer_run(char path[PATH_MAX], struct options *options)
{
    struct run_id run;
    const char *outer = environment_value(ENV_OUTPUT);
    run_id_init(&run, environment_value(ENV_RUN_ID));
    if (!options->has_force_option || !run.is_inherited || !outer ||
        !directory_path(path, options->output, NULL, NULL) || strcmp(path, outer) != 0 ||
        !has_earlier_profile(path, &run, has_other_ranks() ? launcher_rank() : CCT_NO_RANK))
        return true;
    struct run_id own;
    run_id_init(&own, run.name);
    if (!claim_beside(path, &own, NAMESAKE) || setenv(ENV_RUN_ID, run.name, 1) != 0) {
        remark("%s and the names beside it are taken; choose another directory with -o", outer);
        return false;
    }
    if (launcher_rank() <= 0)
        remark("%s holds the run that this one is inside, so this one goes to %s", outer, path);
    options->output = path;
    return true;
}

static bool set_if_given(const char *name, const char *value)
{
    return !value || setenv(name, value, 1) == 0;
}

/*
 * The drivers load the runtime by themselves. Preloading it as well lets it notice a run without
 * GPU work, and makes a linked program use this copy.
 */
static bool preload(const char *library)
{
    const char *present = getenv("LD_PRELOAD");
    if (!can_preload(library) || (present && strstr(present, library)))
        return true;
    /* Without this, a program built with gcc's AddressSanitizer refuses any preload. */
    return environment_append("LD_PRELOAD", library) &&
           environment_append("ASAN_OPTIONS", ASAN_OPTION);
}

static bool export_window(const struct options *options, const struct run_id *run)
{
    return run_start_set(options->has_time_option ? cct_clock_ns(CLOCK_REALTIME)
                                                  : run_start_of(run)) &&
           set_if_given(ENV_DELAY, options->delay) &&
           set_if_given(ENV_DURATION, options->duration) &&
           set_if_given(ENV_FROM_PROFILER_START, options->from_profiler_start ? "1" : NULL);
}

static bool prepare_environment(const struct options *options,
                                const struct run_directory *directory, const char *library)
{
    return run_directory_export(directory) && set_if_given(ENV_CUDA, options->cuda) &&
           set_if_given(ENV_UNWINDER, options->unwinder) && set_if_given(ENV_PAPI, options->papi) &&
           set_if_given(ENV_PYTHON, options->python) && set_if_given(ENV_KOKKOS, options->kokkos) &&
           set_if_given(ENV_UNIFIED_MEMORY, options->unified_memory ? "1" : NULL) &&
           set_if_given(ENV_TRACE, options->timeline ? "1" : NULL) &&
           set_if_given(ENV_TRACE_LIMIT, options->timeline_limit) &&
           set_if_given(ENV_MAX_CONTEXTS, options->max_contexts) &&
           set_if_given(ENV_STAGE, options->stage) &&
           set_if_given(ENV_STAGE_PERIOD, options->stage_period) &&
           export_window(options, &directory->run) &&
           environment_attach(library, options->source) && preload(library);
}

static int run_program(struct arguments *arguments)
{
    if (!read_options(arguments, NULL, NULL))
        return arguments->status;
    struct options options = options_of(arguments);
    if (!check_flags() || !check_options(&options))
        return EXIT_BAD_USAGE;
    char **words = arguments->words + optind;
    if (!words[0])
        return complain("run needs a program: gpucct run [-o DIR] -- PROGRAM [ARGUMENT...]");

    /* Whatever can fail is tried before --force removes anything. */
    char program[PATH_MAX];
    char library[PATH_MAX];
    int error = find_program(program, words[0]);
    if (error)
        return explain_program(words[0], error);
    error = check_interpreter(program);
    if (error)
        return explain_program(program, error);
    if (!find_library(library, RUNTIME_SONAME))
        return complain("cannot find %s; run gpucct from where `make install` put it", library);
    if (strchr(library, ':'))
        return complain("the loaders cannot take the colon in %s; install elsewhere", library);

    struct run_directory directory;
    char stage[PATH_MAX];
    char beside[PATH_MAX];
    if (!prepare_stage(stage, &options) || !avoid_outer_run(beside, &options) ||
        !run_directory_prepare(&directory, options.output, words[0], options.force))
        return EXIT_BAD_USAGE;
    if (!prepare_environment(&options, &directory, library))
        return complain("cannot set up the environment: %s", strerror(errno));
    if (!options.output && launcher_rank() <= 0)
        remark("recording to %s", basename(directory.path));
    execvp(program, words);
    return explain_program(program, errno);
}

const struct command run_command = {
    .name = "run",
    .summary = "run a program and record its GPU work",
    .help = help,
    .letters = "+:ho:",
    .options = known,
    .run = run_program,
};
