/* Option parsing and messages. */
#include "lib/cli/cli.h"

#include "lib/analysis/names.h"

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

int next_option(struct arguments *arguments, const char *letters, const struct option *options)
{
    const char *name = arguments->command->name;
    int option = getopt_long(arguments->count, arguments->words, letters, options, NULL);
    const char *word = arguments->words[optind - 1];
    if (option == 'h')
        print_command_help(arguments->command);
    else if (option == ':')
        arguments->status = complain("%s needs a value; see `gpucct %s --help`", word, name);
    else if (option == '?' && strncmp(word, "--", 2) != 0)
        arguments->status = complain("unknown option -%c; see `gpucct %s --help`", optopt, name);
    else if (option == '?')
        arguments->status = complain("unknown option %s; see `gpucct %s --help`", word, name);
    else if (option == 'o' && (strcmp(optarg, "--") == 0 || optarg[0] == '='))
        arguments->status =
            complain("-o is followed by '%s'; put a space and a name after it", optarg);
    else
        return option;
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
