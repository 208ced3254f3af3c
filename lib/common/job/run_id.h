/*
 * What tells one run from another. A run has a starter for each rank, or one for all: a process
 * that inherited no run, as `gpucct run` and a linked program do. Its descendants inherit its id.
 */
#ifndef COMMON_JOB_RUN_ID_H
#define COMMON_JOB_RUN_ID_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RUN_NAME_SIZE = 64,
    RUN_TEXT_SIZE = 2 * RUN_NAME_SIZE,
};

struct run_id {
    /* As the names of files have it. Users and launchers give one name to several launches. */
    char name[RUN_NAME_SIZE];
    /* The same for all starters of a launch. 0 if the name was made up, and so is unique. */
    uint32_t key;
    /* With a key: the starter's random number, and its rank or CCT_NO_RANK. */
    uint32_t starter;
    int32_t starter_rank;
    /*
     * Not 0 if only the user's name holds the run together, as under a launcher that gives no
     * ranks. Starters then share the run that was going on at this, their start, in Unix
     * nanoseconds.
     */
    uint64_t joins_at_ns;
    /* The starter's step_hash. */
    uint32_t starter_step;
    /* This process's, if its rank comes from a launcher inside the run; or 0. Not passed on. */
    uint32_t step;
    bool is_inherited;
};

/* `given` is what run_id_format wrote, or the user's name for the run, or NULL. */
void run_id_init(struct run_id *id, const char *given);
void run_id_format(const struct run_id *id, char text[RUN_TEXT_SIZE]);

/* The start of that text, which the name of a file is enough to make. Returns its length. */
int run_id_format_starter(const struct run_id *id, char text[RUN_TEXT_SIZE]);

/* It has a rank, but each rank makes up its own name and takes the others for other runs. */
bool run_id_lacks_job(const struct run_id *id);

/* Dots separate the fields of a file's name, so this replaces them, and all that is unusual. */
void make_field(char *text);

#endif
