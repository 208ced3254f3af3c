/* The arguments of gpucct merge, which the program for --mpi reads too. */
#ifndef CLI_MERGE_COMMAND_H
#define CLI_MERGE_COMMAND_H

#include "lib/analysis/run/run.h"
#include "lib/cli/common/command.h"
#include "lib/cli/merge/merge_output.h"

struct merge_request {
    struct merge_output output;
    struct run_options options;
    /* At least one, and then NULL. */
    char *const *paths;
};

extern const struct command merge_command;

/* False after --help or a mistake: return `arguments->status` then. */
bool merge_request_read(struct merge_request *request, struct arguments *arguments);

#endif
