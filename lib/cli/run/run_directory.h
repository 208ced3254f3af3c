/* The run that `gpucct run` starts or joins, and the directory that holds it. */
#ifndef CLI_RUN_RUN_DIRECTORY_H
#define CLI_RUN_RUN_DIRECTORY_H

#include "lib/common/directory/directory.h"
#include "lib/common/job/launcher.h"

struct run_directory {
    struct run_id run;
    char path[PATH_MAX];
};

/* `output` may be NULL. On failure, this has said why. */
bool run_directory_prepare(struct run_directory *directory, const char *output, const char *program,
                           bool force);

/* Tells the program's processes, through the environment. */
bool run_directory_export(const struct run_directory *directory);

#endif
