/* Chooses where this process's profile goes, creates it and describes the process in it. */
#ifndef RUNTIME_OUTPUT_H
#define RUNTIME_OUTPUT_H

#include "cct/writer.h"

/* Warns and returns false on failure. */
bool output_open(struct cct_writer *writer);

#endif
