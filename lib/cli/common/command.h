/* A subcommand, and the reading of its arguments. lib/cli/commands.c lists them. */
#ifndef CLI_COMMON_COMMAND_H
#define CLI_COMMON_COMMAND_H

#include "lib/analysis/util/string_pool.h"
#include "lib/cli/common/message.h"

#include <getopt.h>
#include <limits.h>

/* An option may be repeated only with the same value. Its kind says which are the same. */
enum value_kind {
    VALUE_TEXT,
    /* In any case. */
    VALUE_WORD,
    VALUE_COUNT,
    VALUE_SIZE,
    VALUE_TIME,
    /* The exception: its values add up. */
    VALUE_LIST,
};

/* Rows of getopt_long's table. `val` has the kind above the letter. */
/* clang-format off */
#define FLAG_OPTION(name, letter) {name, no_argument, NULL, letter}
#define VALUE_OPTION(name, letter, kind) {name, required_argument, NULL, (kind) << CHAR_BIT | (letter)}
/* clang-format on */
#define HELP_OPTION FLAG_OPTION("help", 'h')

struct arguments {
    const struct command *command;
    int count;
    /* The first is the subcommand's name. */
    char **words;
    int status;
    /* The value that each option has had, by its letter. */
    const char *given[UCHAR_MAX + 1];
    /* For texts that are made of several values, and must last as the words do. */
    struct string_pool texts;
};

struct command {
    const char *name;
    /* Its line in `gpucct --help`. */
    const char *summary;
    const char *help;
    /* Prints the rest of the help, where that comes from a table; or is NULL. */
    void (*more_help)(void);
    /* As for getopt_long. `letters` starts with ":", or "+:" if a program's words follow. */
    const char *letters;
    const struct option *options;
    /* Returns the exit status. */
    int (*run)(struct arguments *arguments);
};

int command_run(const struct command *command, int count, char **words);
void command_print_help(const struct command *command);

/* For an option whose every value counts, or is checked at once. False after saying why. */
typedef bool option_handler(struct arguments *arguments, int letter, void *data);

/* `handler` may be NULL. False after --help or a mistake: return `arguments->status` then. */
bool read_options(struct arguments *arguments, option_handler *handler, void *data);

/* The last value of one of the command's options; "" for a flag; NULL if it was not given. */
const char *option_value(const struct arguments *arguments, const char *name);

/* The one operand left after the options; or NULL, after saying what is wrong. */
const char *directory_operand(const struct arguments *arguments);

#endif
