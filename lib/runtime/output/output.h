/* Creates this process's profile, and describes the process in it. */
#ifndef RUNTIME_OUTPUT_OUTPUT_H
#define RUNTIME_OUTPUT_OUTPUT_H

#include "lib/runtime/process/process.h"

/* Warns and returns false on failure. */
bool output_open(struct cct_writer *writer);

#endif
