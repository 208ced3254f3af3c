/* Reads and edits the environment, for the launcher and for a linked program alike. */
#include "lib/runtime/environment.h"

#include "lib/runtime/warn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ENV_INJECTION "CUDA_INJECTION64_PATH"
#define ENV_NVTX "NVTX_INJECTION64_PATH"
#define ENV_LAYERS "OPENCL_LAYERS"

bool cuda_source_named(const char *name, enum cuda_source *source)
{
    static const char *const names[] = {
        [CUDA_BY_CUPTI] = "cupti", [CUDA_BY_SANITIZER] = "sanitizer", [CUDA_OFF] = "off"};
    for (*source = CUDA_OFF; *source != CUDA_BY_CUPTI; --*source) {
        if (name && strcasecmp(name, names[*source]) == 0)
            return true;
    }
    return !name || strcasecmp(name, names[CUDA_BY_CUPTI]) == 0;
}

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
    return names_runtime(ENV_INJECTION) || names_runtime(ENV_NVTX) || names_runtime(ENV_LAYERS);
}

/* Each of these variables has room for one tool. */
static bool inject(const char *name, const char *library, const char *consequence)
{
    if (!environment_value(name))
        return setenv(name, library, 1) == 0;
    if (!names_runtime(name))
        warn_line("%s: %s names another tool (%s); unset it", consequence, name, getenv(name));
    return true;
}

bool environment_attach(const char *library, enum cuda_source cuda)
{
    if ((cuda != CUDA_OFF && !inject(ENV_INJECTION, library, "CUDA calls may not be recorded")) ||
        (HAVE_NVTX && !inject(ENV_NVTX, library, "NVTX ranges will not be recorded")))
        return false;
    /* The last layer is the one nearest the program, so it sees the program's own calls. */
    return names_runtime(ENV_LAYERS) || environment_append(ENV_LAYERS, library);
}
