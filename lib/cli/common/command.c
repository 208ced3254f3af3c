/* Runs a subcommand, and explains what is wrong with its options. */
#include "lib/cli/common/command.h"

#include "lib/analysis/util/spelling.h"
#include "lib/common/text/parse.h"

#include <string.h>

int command_run(const struct command *command, int count, char **words)
{
    struct arguments arguments = {.command = command, .count = count, .words = words};
    int status = command->run(&arguments);
    pool_free(&arguments.texts);
    return status;
}

void command_print_help(const struct command *command)
{
    fputs(command->help, stdout);
    if (command->more_help)
        command->more_help();
}

static const struct option *option_of(const struct option *options, int letter)
{
    while (options->name && (options->val & UCHAR_MAX) != (letter & UCHAR_MAX))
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

static bool is_same_value(enum value_kind kind, const char *first, const char *second)
{
    static bool (*const parsers[VALUE_LIST])(const char *text, uint64_t *amount) = {
        [VALUE_COUNT] = parse_count, [VALUE_SIZE] = parse_size, [VALUE_TIME] = parse_time};
    uint64_t amounts[2];
    if (parsers[kind] && parsers[kind](first, &amounts[0]) && parsers[kind](second, &amounts[1]))
        return amounts[0] == amounts[1];
    return kind == VALUE_WORD ? cct_is_word(first, second) : strcmp(first, second) == 0;
}

/* A second value would otherwise replace the first in silence. */
static bool note_value(struct arguments *arguments, const struct option *option)
{
    enum value_kind kind = (enum value_kind)(option->val >> CHAR_BIT);
    const char *before = arguments->given[option->val & UCHAR_MAX];
    arguments->given[option->val & UCHAR_MAX] = option->has_arg ? optarg : "";
    if (!before || !option->has_arg || kind == VALUE_LIST || is_same_value(kind, before, optarg))
        return true;
    remark("--%s is given twice, as '%s' and as '%s'; keep one", option->name, before, optarg);
    return false;
}

/* For what getopt_long has just returned. */
static bool accept_option(struct arguments *arguments, int option)
{
    const struct command *command = arguments->command;
    const char *word = arguments->words[optind - 1];
    if (option == 'h')
        command_print_help(command);
    else if (option == ':')
        remark("%s needs a value; see `gpucct %s --help`", word, command->name);
    else if (option == '?' && (strncmp(word, "--", 2) != 0 || (optopt && !strchr(word, '='))))
        remark("unknown option -%c; see `gpucct %s --help`", optopt, command->name);
    else if (option == '?')
        explain_unknown(word, command->name, command->options);
    else if (option == 'o' && (strcmp(optarg, "--") == 0 || optarg[0] == '='))
        remark("-o is followed by '%s'; put a space and a name after it", optarg);
    else
        return note_value(arguments, option_of(command->options, option));
    return false;
}

bool read_options(struct arguments *arguments, option_handler *handler, void *data)
{
    const struct command *command = arguments->command;
    int option;
    while ((option = getopt_long(arguments->count, arguments->words, command->letters,
                                 command->options, NULL)) != -1) {
        if (!accept_option(arguments, option) ||
            (handler && !handler(arguments, option & UCHAR_MAX, data))) {
            arguments->status = option == 'h' ? 0 : EXIT_BAD_USAGE;
            return false;
        }
    }
    return true;
}

const char *option_value(const struct arguments *arguments, const char *name)
{
    const struct option *option = arguments->command->options;
    while (strcmp(option->name, name) != 0)
        option++;
    return arguments->given[option->val & UCHAR_MAX];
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
