/* Reads and edits the environment, for the launcher and for a linked program alike. */
#include "lib/runtime/environment.h"

#include <gpucct/gpucct.h>

#include "lib/runtime/warn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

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

static bool add_papi_word(struct papi_setting *setting, const char *word, size_t length)
{
    static const struct {
        const char *word;
        struct papi_setting means;
    } words[] = {
        {"auto", {PAPI_IF_PRESENT, 0}},
        {"on", {PAPI_ON, 0}},
        {"1", {PAPI_ON, 0}},
        {"off", {PAPI_OFF, 0}},
        {"0", {PAPI_OFF, 0}},
        {"counters", {PAPI_ON, GPUCCT_PAPI_COUNTERS}},
        {"durations", {PAPI_ON, GPUCCT_PAPI_DURATIONS}},
        {"allocations", {PAPI_ON, GPUCCT_PAPI_ALLOCATIONS}},
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strlen(words[i].word) != length || strncasecmp(words[i].word, word, length) != 0)
            continue;
        bool agrees = setting->mode == PAPI_IF_PRESENT || setting->mode == words[i].means.mode;
        *setting =
            (struct papi_setting){words[i].means.mode, setting->extras | words[i].means.extras};
        return agrees;
    }
    return false;
}

bool papi_setting_named(const char *words, struct papi_setting *setting)
{
    static const char separators[] = ", \t\r\n";
    struct papi_setting found = {0};
    *setting = found;
    while (words && *(words += strspn(words, separators))) {
        size_t length = strcspn(words, separators);
        if (!add_papi_word(&found, words, length))
            return false;
        words += length;
    }
    *setting = found;
    return true;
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

bool environment_set_pid(const char *name)
{
    char pid[sizeof "-2147483648"];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    return setenv(name, pid, 1) == 0;
}

pid_t environment_pid(const char *name)
{
    const char *pid = environment_value(name);
    return pid ? (pid_t)strtol(pid, NULL, 10) : 0;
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
