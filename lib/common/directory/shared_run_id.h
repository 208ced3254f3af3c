/*
 * Starters that only the user's name holds together each have a number of their own. The first to
 * record leaves its number in a file, so that all their profiles have one, and a later launch
 * another.
 */
#ifndef COMMON_DIRECTORY_SHARED_RUN_ID_H
#define COMMON_DIRECTORY_SHARED_RUN_ID_H

#include "lib/common/job/run_id.h"

/* The id as profiles state it. Where the file cannot be had, the directory stands for the launch.
 */
struct run_id shared_run_id(const struct run_id *run, const char *directory);

#endif
