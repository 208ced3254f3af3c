/* Sets the variables that name a run, its directory and its start, and reads where it is staged. */
#include "lib/common/job/run_variables.h"

#include "cct/base/clock.h"
#include "lib/common/job/environment.h"
#include "lib/common/text/parse.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool run_variables_set(const struct run_id *run, const char *directory)
{
    char text[RUN_TEXT_SIZE];
    run_id_format(run, text);
    /* With an id to inherit, a process cannot tell that other files may be other ranks'. */
    if (run_id_lacks_job(run))
        unsetenv(ENV_FORCE);
    return setenv(ENV_OUTPUT, directory, 1) == 0 && setenv(ENV_RUN_ID, text, 1) == 0;
}

uint64_t run_start_of(const struct run_id *run)
{
    const char *text = run->is_inherited ? environment_value(ENV_RUN_START) : NULL;
    uint64_t unix_ns;
    return text && parse_count(text, &unix_ns) ? unix_ns : cct_clock_ns(CLOCK_REALTIME);
}

bool run_start_set(uint64_t unix_ns)
{
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, unix_ns);
    return setenv(ENV_RUN_START, text, 1) == 0;
}

const char *stage_named(const char *value)
{
    bool is_yes;
    if (!value || !parse_flag(value, &is_yes))
        return value;
    const char *temporary = environment_value("TMPDIR");
    return !is_yes ? NULL : temporary ? temporary : "/tmp";
}
