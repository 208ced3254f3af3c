/* What the subcommands share: their table, their arguments, and their way of failing. */
#ifndef CLI_COMMON_COMMAND_H
#define CLI_COMMON_COMMAND_H

#include <getopt.h>
#include <limits.h>
#include <stdbool.h>

enum {
    EXIT_BAD_USAGE = 2,
    /* From next_option: there are no more, or the command must return `arguments.status`. */
    OPTIONS_END = -1,
    OPTIONS_STOP = -2,
    /* See ADDING_OPTION. */
    OPTION_ADDS = UCHAR_MAX + 1,
};

struct arguments {
    const struct command *command;
    int count;
    /* The first is the subcommand's name. */
    char **words;
    int status;
    /* The value that each option has had, by its letter. */
    const char *given[UCHAR_MAX + 1];
};

struct command {
    const char *name;
    const char *summary;
    const char *help;
    int (*run)(struct arguments *arguments);
    /* Prints the part of the help that comes from a table, or is NULL. */
    void (*more_help)(void);
};

extern const struct command run_command;
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command top_command;
extern const struct command export_command;
extern const struct command merge_command;
extern const struct command events_command;
extern const struct command papi_command;
extern const struct command doctor_command;

#define HELP_OPTION                                                                                \
    {                                                                                              \
        "help", no_argument, NULL, 'h'                                                             \
    }

/* One whose values add up when it is repeated. Any other is refused a second value. */
#define ADDING_OPTION(name, letter)                                                                \
    {                                                                                              \
        name, required_argument, NULL, OPTION_ADDS | (letter)                                      \
    }

void print_command_help(const struct command *command);

/* getopt_long, with --help answered and bad options explained. `letters` starts with ':' or "+:".
 */
int next_option(struct arguments *arguments, const char *letters, const struct option *options);

/* The one operand left after the options; or NULL, after saying what is wrong. */
const char *directory_operand(const struct arguments *arguments);

/* Each prints one line on standard error. complain returns EXIT_BAD_USAGE. */
void remark(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define complain(...) (remark(__VA_ARGS__), EXIT_BAD_USAGE)

#endif
