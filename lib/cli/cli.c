/* Option parsing and messages. */
#include "lib/cli/cli.h"

#include "lib/analysis/names.h"
#include "lib/analysis/spelling.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fputs("gpucct: ", stderr);
    write_printable(stderr, length < 0 ? "out of memory" : text);
    fputc('\n', stderr);
    if (length >= 0)
        free(text);
}

void print_command_help(const struct command *command)
{
    fputs(command->help, stdout);
    if (command->more_help)
        command->more_help();
}

static const struct option *option_of(const struct option *options, int value)
{
    while (options->name && options->val != value)
        options++;
    return options;
}

/* getopt_long sets `optopt` for a known option that takes no value and was given one. */
static void explain_unknown(const char *word, const char *command, const struct option *options)
{
    char typed[SPELLING_SIZE];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    struct spelling spelling = {.typed = typed};
    const char *flag = optopt ? option_of(options, optopt)->name : NULL;
    for (; options->name; options++)
        spelling_offer(&spelling, options->name);
    if (flag)
        remark("--%s takes no value; give it alone, or leave it out", flag);
    else
        remark("unknown option %s; the nearest is --%s, and `gpucct %s --help` lists them all",
               word, spelling.nearest, command);
}

/* A second value would otherwise replace the first in silence. */
static bool note_value(struct arguments *arguments, const struct option *option)
{
    if (!option->has_arg || (option->val & OPTION_ADDS))
        return true;
    const char *earlier = arguments->given[option->val];
    arguments->given[option->val] = optarg;
    if (!earlier || strcmp(earlier, optarg) == 0)
        return true;
    remark("--%s is given twice, as '%s' and as '%s'; keep one", option->name, earlier, optarg);
    return false;
}

int next_option(struct arguments *arguments, const char *letters, const struct option *options)
{
    const char *name = arguments->command->name;
    int option = getopt_long(arguments->count, arguments->words, letters, options, NULL);
    const char *word = arguments->words[optind - 1];
    if (option == OPTIONS_END)
        return option;
    if (option == 'h')
        print_command_help(arguments->command);
    else if (option == ':')
        remark("%s needs a value; see `gpucct %s --help`", word, name);
    else if (option == '?' && (strncmp(word, "--", 2) != 0 || (optopt && !strchr(word, '='))))
        remark("unknown option -%c; see `gpucct %s --help`", optopt, name);
    else if (option == '?')
        explain_unknown(word, name, options);
    else if (option == 'o' && (strcmp(optarg, "--") == 0 || optarg[0] == '='))
        remark("-o is followed by '%s'; put a space and a name after it", optarg);
    else if (note_value(arguments, option_of(options, option)))
        return option & ~OPTION_ADDS;
    arguments->status = option == 'h' ? 0 : EXIT_BAD_USAGE;
    return OPTIONS_STOP;
}

const char *directory_operand(const struct arguments *arguments)
{
    const char *name = arguments->command->name;
    if (optind == arguments->count - 1)
        return arguments->words[optind];
    if (optind == arguments->count)
        remark("%s needs the directory that `gpucct run` wrote; see `gpucct %s --help`", name,
               name);
    else
        remark("%s takes one directory, but %s follows %s; see `gpucct %s --help`", name,
               arguments->words[optind + 1], arguments->words[optind], name);
    return NULL;
}
