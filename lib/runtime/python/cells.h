/* Keeps the numbers and the source of a notebook's cells in the profile, since no file has them. */
#ifndef RUNTIME_PYTHON_CELLS_H
#define RUNTIME_PYTHON_CELLS_H

#include "cct/write/writer.h"

/* False if `file` names no cell. The text follows a moment later. Call it inside the exit guard. */
bool cells_keep(struct cct_text file);

#endif
