/* None of these changes the process's own environment, which other threads may be reading. */
#include "lib/runtime/inherit/spawning.h"

#include "cct/base/words.h"
#include "lib/runtime/inherit/inheritance.h"
#include "lib/runtime/interpose/redirect.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    __typeof__(getenv) *getenv, *secure_getenv;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} original;

static const char *watched_prefix;
static variable_answer *_Atomic watcher;

void spawning_watch_variables(const char *prefix, variable_answer *answer)
{
    watched_prefix = prefix;
    watcher = answer;
}

static char *hook_getenv(const char *name)
{
    char *value = original.getenv(name);
    if (watcher && cct_starts_with(name, watched_prefix))
        return watcher(name, value, (uintptr_t)__builtin_return_address(0));
    return value ? value : inheritance_value(name);
}

static char *hook_secure_getenv(const char *name)
{
    char *value = original.secure_getenv(name);
    return value ? value : inheritance_value(name);
}

struct spawn {
    __typeof__(posix_spawn) *function;
    pid_t *child;
    const char *file;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    char *const *arguments;
};

static int call_spawn(char *const *environment, size_t added, void *data)
{
    (void)added;
    const struct spawn *spawn = data;
    return spawn->function(spawn->child, spawn->file, spawn->actions, spawn->attributes,
                           spawn->arguments, environment);
}

#define SPAWN_HOOK(name)                                                                           \
    static int hook_##name(                                                                        \
        pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,                 \
        const posix_spawnattr_t *attributes, char *const *arguments, char *const *environment)     \
    {                                                                                              \
        struct spawn spawn = {original.name, child, file, actions, attributes, arguments};         \
        return inheritance_pass(environment, call_spawn, &spawn);                                  \
    }

/* NOLINTBEGIN(readability-non-const-parameter) */
SPAWN_HOOK(posix_spawn)
SPAWN_HOOK(posix_spawnp)
/* NOLINTEND(readability-non-const-parameter) */

static void write_quoted(FILE *script, const char *text)
{
    fputs(" '", script);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", script);
        fputc(*text, script);
    }
    fputc('\'', script);
}

struct shell_command {
    const char *given;
    /* The same after an `export`, or NULL. */
    char *whole;
};

/* On the command's own first line, so that the shell's messages keep their line numbers. */
static int add_exports(char *const *environment, size_t added, void *data)
{
    struct shell_command *command = data;
    size_t size;
    FILE *script = added && command->given ? open_memstream(&command->whole, &size) : NULL;
    if (!script)
        return 0;
    fputs("export", script);
    for (size_t i = 0; i < added; i++)
        write_quoted(script, environment[i]);
    fprintf(script, "; %s", command->given);
    bool is_cut_off = ferror(script);
    if (fclose(script) != 0 || is_cut_off) {
        free(command->whole);
        command->whole = NULL;
    }
    return 0;
}

static int hook_system(const char *given)
{
    struct shell_command command = {given, NULL};
    inheritance_pass(environ, add_exports, &command);
    int status = original.system(command.whole ? command.whole : given);
    free(command.whole);
    return status;
}

static FILE *hook_popen(const char *given, const char *mode)
{
    struct shell_command command = {given, NULL};
    inheritance_pass(environ, add_exports, &command);
    FILE *stream = original.popen(command.whole ? command.whole : given, mode);
    free(command.whole);
    return stream;
}

void spawning_redirect(void)
{
    REDIRECT("getenv", hook_getenv, original.getenv);
    REDIRECT("secure_getenv", hook_secure_getenv, original.secure_getenv);
    REDIRECT("posix_spawn", hook_posix_spawn, original.posix_spawn);
    REDIRECT("posix_spawnp", hook_posix_spawnp, original.posix_spawnp);
    REDIRECT("system", hook_system, original.system);
    REDIRECT("popen", hook_popen, original.popen);
}
