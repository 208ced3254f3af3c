/* Every subcommand. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "lib/cli/common/command.h"

/* Ends with NULL. */
extern const struct command *const commands[];

/* NULL if there is none. */
const struct command *command_named(const char *name);

#endif
