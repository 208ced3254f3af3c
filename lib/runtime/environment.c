/* Reads and edits the environment, for the launcher and for a linked program alike. */
#include "lib/runtime/environment.h"

#include "lib/runtime/warn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ENV_INJECTION "CUDA_INJECTION64_PATH"
#define ENV_LAYERS "OPENCL_LAYERS"

const char *environment_value(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

bool environment_flag(const char *name)
{
    const char *value = environment_value(name);
    return value && strcmp(value, "0") != 0 && strcasecmp(value, "no") != 0 &&
           strcasecmp(value, "false") != 0 && strcasecmp(value, "off") != 0;
}

bool environment_append(const char *name, const char *entry)
{
    const char *list = environment_value(name);
    char *longer;
    if (asprintf(&longer, "%s%s%s", list ? list : "", list ? ":" : "", entry) < 0)
        return false;
    bool set = setenv(name, longer, 1) == 0;
    free(longer);
    return set;
}

static bool names_runtime(const char *name)
{
    const char *value = environment_value(name);
    return value && strstr(value, RUNTIME_LIBRARY);
}

bool environment_is_attached(void)
{
    return names_runtime(ENV_INJECTION) || names_runtime(ENV_LAYERS);
}

bool environment_attach(const char *library, bool cuda)
{
    if (cuda && !names_runtime(ENV_INJECTION)) {
        if (environment_value(ENV_INJECTION))
            warn_line("CUDA calls will not be recorded: " ENV_INJECTION
                      " names another tool (%s); unset it",
                      getenv(ENV_INJECTION));
        else if (setenv(ENV_INJECTION, library, 1) != 0)
            return false;
    }
    /* The last layer is the one nearest the program, so it sees the program's own calls. */
    return names_runtime(ENV_LAYERS) || environment_append(ENV_LAYERS, library);
}
