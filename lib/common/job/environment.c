/* Reads and edits the environment, for the launcher and for a linked program alike. */
#include "lib/common/job/environment.h"

#include <gpucct/gpucct.h>

#include "lib/common/text/parse.h"
#include "lib/common/text/warn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_WORD = 32
};

const struct tool_variable tool_variables[] = {
    {ENV_INJECTION, "CUDA calls may not be recorded"},
#if HAVE_NVTX
    {ENV_NVTX, "NVTX ranges will not be recorded"},
#endif
    /* The last layer is the one nearest the program, so it sees the program's own calls. */
    {ENV_LAYERS, NULL},
    {0},
};

bool cuda_source_named(const char *name, enum cuda_source *source)
{
    static const char *const names[] = {
        [CUDA_BY_CUPTI] = "cupti", [CUDA_BY_SANITIZER] = "sanitizer", [CUDA_OFF] = "off", NULL};
    bool is_on;
    int found = name ? parse_word(name, names) : CUDA_BY_CUPTI;
    if (found < 0 && parse_flag(name, &is_on))
        found = is_on ? CUDA_BY_CUPTI : CUDA_OFF;
    *source = found < 0 ? CUDA_BY_CUPTI : (enum cuda_source)found;
    return found >= 0;
}

bool unwinder_named(const char *name, bool *is_fast)
{
    *is_fast = !name || !cct_is_word(name, "libunwind");
    return !name || !*is_fast || cct_is_word(name, "fast");
}

static bool papi_word_named(const char *word, struct papi_setting *means)
{
    static const char *const words[] = {"auto", "counters", "durations", "allocations", NULL};
    static const struct papi_setting meanings[] = {{PAPI_IF_PRESENT, 0},
                                                   {PAPI_ON, GPUCCT_PAPI_COUNTERS},
                                                   {PAPI_ON, GPUCCT_PAPI_DURATIONS},
                                                   {PAPI_ON, GPUCCT_PAPI_ALLOCATIONS}};
    int found = parse_word(word, words);
    bool is_on;
    if (found >= 0)
        *means = meanings[found];
    else if (parse_flag(word, &is_on))
        *means = (struct papi_setting){is_on ? PAPI_ON : PAPI_OFF, 0};
    else
        return false;
    return true;
}

static bool add_papi_word(struct papi_setting *setting, const char *text, size_t length)
{
    char word[LONGEST_WORD];
    struct papi_setting means;
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    if (!papi_word_named(word, &means) ||
        (setting->mode != PAPI_IF_PRESENT && setting->mode != means.mode))
        return false;
    *setting = (struct papi_setting){means.mode, setting->extras | means.extras};
    return true;
}

bool papi_setting_named(const char *words, struct papi_setting *setting)
{
    static const char separators[] = "," CCT_BLANKS;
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
    return value && value[strspn(value, CCT_BLANKS)] ? value : NULL;
}

bool environment_flag(const char *name)
{
    const char *value = environment_value(name);
    bool is_yes;
    return value && parse_flag(value, &is_yes) && is_yes;
}

bool environment_flag_is_unclear(const char *name)
{
    const char *value = environment_value(name);
    return value && !parse_flag(value, &(bool){false});
}

bool environment_set_pid(const char *name)
{
    char pid[sizeof "-2147483648"];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    return setenv(name, pid, 1) == 0;
}

pid_t environment_pid(const char *name)
{
    const char *text = environment_value(name);
    uint64_t pid;
    return text && parse_count(text, &pid) && pid <= INT32_MAX ? (pid_t)pid : 0;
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
    const struct tool_variable *variable = tool_variables;
    while (variable->name && !names_runtime(variable->name))
        variable++;
    return variable->name != NULL;
}

static bool attach(const struct tool_variable *variable, const char *library)
{
    const char *name = variable->name;
    if (names_runtime(name))
        return true;
    if (!variable->if_taken || !environment_value(name))
        return environment_append(name, library);
    warn_line("%s: %s names another tool (%s); unset it", variable->if_taken, name, getenv(name));
    return true;
}

bool environment_attach(const char *library, enum cuda_source cuda)
{
    for (const struct tool_variable *variable = tool_variables; variable->name; variable++) {
        bool is_off = cuda == CUDA_OFF && strcmp(variable->name, ENV_INJECTION) == 0;
        if (!is_off && !attach(variable, library))
            return false;
    }
    return true;
}
