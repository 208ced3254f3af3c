/* Option parsing and messages. */
#include "lib/cli/common/command.h"

#include "lib/analysis/util/spelling.h"
#include "lib/analysis/util/string_pool.h"
#include "lib/common/text/parse.h"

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

/* An option that is not listed, as one with a path, has only one spelling of each value. */
static bool is_same_value(const char *option, const char *first, const char *second)
{
    static const struct {
        const char *options;
        bool (*parse)(const char *text, uint64_t *amount);
    } amounts[] = {{"depth|iterations|max-contexts", parse_count},
                   {"trace-limit", parse_size},
                   {"interval|stage-period", parse_time}};
    size_t length = strlen(option);
    for (size_t i = 0; i < sizeof amounts / sizeof *amounts; i++) {
        uint64_t values[2];
        if (cct_span_is_one_of(option, length, amounts[i].options) &&
            amounts[i].parse(first, &values[0]) && amounts[i].parse(second, &values[1]))
            return values[0] == values[1];
    }
    return cct_span_is_one_of(option, length, "metric|view|format|cuda|unwinder|papi")
               ? cct_is_word(first, second)
               : strcmp(first, second) == 0;
}

/* A second value would otherwise replace the first in silence. */
static bool note_value(struct arguments *arguments, const struct option *option)
{
    if (!option->has_arg || (option->val & OPTION_ADDS))
        return true;
    const char *earlier = arguments->given[option->val];
    arguments->given[option->val] = optarg;
    if (!earlier || is_same_value(option->name, earlier, optarg))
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
