/* Gives the line of an instruction, from any of the three forms of CPython's table of lines. */
#ifndef RUNTIME_PYTHON_LINE_TABLE_H
#define RUNTIME_PYTHON_LINE_TABLE_H

#include "lib/runtime/python/layout.h"

/* `offset` is in bytes. 0 for an instruction that the compiler added, and gave no line. */
uint32_t python_line_at(const struct python_layout *layout, python_object code, int32_t offset);

#endif
