/* Notes the packages that `pip install --target` has put where no path shows them as installed. */
#ifndef RUNTIME_PYTHON_PACKAGES_H
#define RUNTIME_PYTHON_PACKAGES_H

#include "cct/write/writer.h"

/* Adds a CCT_PYTHON_PACKAGE property if `file`, Python's or native, is in one. It asks only once.
 */
void packages_note(struct cct_writer *writer, const char *file);

#endif
