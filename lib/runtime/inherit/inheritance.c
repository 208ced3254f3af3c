/* What the program has set always stays: its own settings, another tool, or a list's entries. */
#include "lib/runtime/inherit/inheritance.h"

#include "lib/common/job/environment.h"
#include "lib/runtime/os/plugin_loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SETTING_PREFIX "GPUCCT_"
/* An environment that has none of these was made from nothing. */
#define RUN_PREFIX "GPUCCT_RUN_"

enum {
    MAX_KEPT = 64
};

enum role {
    SETTING,
    /* For the drivers: a variable with room for one tool, and a list. */
    INJECTION,
    LAYER,
    /* Lists for the loader, which a user may remove by name: the drivers need neither. */
    PRELOAD,
};

static struct kept {
    /* NAME=VALUE, with only our entry of a list. */
    char *entry;
    /* With the equals sign. */
    size_t name_length;
    enum role role;
    const char *mark;
} kept[MAX_KEPT];
static size_t kept_count;

static void keep(char *entry, enum role role, const char *mark)
{
    if (entry && kept_count < MAX_KEPT)
        kept[kept_count++] = (struct kept){entry, strcspn(entry, "=") + 1, role, mark};
    else
        free(entry);
}

/* `mark` tells our entry from others'. */
static void keep_own_entry(const char *name, enum role role, const char *mark)
{
    const char *list = environment_value(name);
    const char *own = list ? strstr(list, mark) : NULL;
    /* Only the loader's lists are divided at spaces too. */
    const char *separators = role == PRELOAD ? ": " : ":";
    char *entry;
    while (own && own > list && !strchr(separators, own[-1]))
        own--;
    if (own && asprintf(&entry, "%s=%.*s", name, (int)strcspn(own, separators), own) > 0)
        keep(entry, role, mark);
}

static char *const *find(char *const *environment, const char *prefix, size_t length)
{
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, prefix, length) == 0)
            return environment;
    }
    return NULL;
}

/* They are copied, since programs write their titles over the first environment. */
void inheritance_remember(void)
{
    /* A set-user-ID program clears its environment for good reason. */
    if (!secure_getenv(ENV_RUN_ID))
        return;
    for (const struct tool_variable *variable = tool_variables; variable->name; variable++)
        keep_own_entry(variable->name, variable->if_taken ? INJECTION : LAYER, RUNTIME_LIBRARY);
    keep_own_entry("LD_PRELOAD", PRELOAD, RUNTIME_LIBRARY);
    keep_own_entry("ASAN_OPTIONS", PRELOAD, ASAN_OPTION);
    for (char *const *at = environ; (at = find(at, SETTING_PREFIX, strlen(SETTING_PREFIX))); at++)
        keep(strdup(*at), SETTING, NULL);
}

char *inheritance_value(const char *name)
{
    for (const struct kept *each = kept; each < kept + kept_count; each++) {
        size_t length = each->name_length - 1;
        if ((each->role == INJECTION || each->role == LAYER) &&
            strncmp(name, each->entry, length) == 0 && !name[length])
            return each->entry + each->name_length;
    }
    return NULL;
}

static const char *value_in(char *const *environment, const struct kept *variable)
{
    char *const *found = find(environment, variable->entry, variable->name_length);
    return found ? *found + variable->name_length : NULL;
}

static bool is_lacking(const struct kept *variable, const char *value, bool is_new)
{
    switch (variable->role) {
    case SETTING:
        return is_new && !value;
    case INJECTION:
        return !value;
    case LAYER:
        return !value || !strstr(value, variable->mark);
    default:
        return value && value[0] ? !strstr(value, variable->mark) : is_new;
    }
}

/* Writes the variable with our entry after those of `value`, and returns the end. */
static char *join(char *text, const struct kept *variable, const char *value)
{
    text = mempcpy(text, variable->entry, variable->name_length);
    if (value && value[0])
        text = stpcpy(stpcpy(text, value), ":");
    return stpcpy(text, variable->entry + variable->name_length) + 1;
}

struct shortfall {
    const struct kept *variables[MAX_KEPT];
    size_t count;
    size_t text_size;
};

static void find_shortfall(char *const *environment, struct shortfall *lacking)
{
    bool is_new = !find(environment, RUN_PREFIX, strlen(RUN_PREFIX));
    for (const struct kept *each = kept; each < kept + kept_count; each++) {
        const char *value = value_in(environment, each);
        if (!is_lacking(each, value, is_new))
            continue;
        lacking->variables[lacking->count++] = each;
        lacking->text_size += strlen(each->entry) + (value ? strlen(value) : 0) + sizeof ":";
    }
}

int inheritance_pass(char *const *environment, inheritance_start *start, void *data)
{
    struct shortfall lacking = {0};
    find_shortfall(environment, &lacking);
    /* After a change of root, the loader would complain of a library that is not there. */
    if (lacking.count == 0 || access(runtime_path(), R_OK) != 0)
        return start(environment, 0, data);
    size_t given = 0;
    while (environment && environment[given])
        given++;
    char *whole[lacking.count + given + 1];
    char text[lacking.text_size];
    char *end = text;
    size_t count = 0;
    for (; count < lacking.count; count++) {
        whole[count] = end;
        end = join(end, lacking.variables[count], value_in(environment, lacking.variables[count]));
    }
    for (size_t i = 0; i < given; i++) {
        size_t at = 0;
        while (at < lacking.count &&
               strncmp(environment[i], whole[at], lacking.variables[at]->name_length) != 0)
            at++;
        if (at == lacking.count)
            whole[count++] = environment[i];
    }
    whole[count] = NULL;
    return start(whole, lacking.count, data);
}
