/* What the name of a Python file tells about it. */
#ifndef CCT_FORMAT_PYTHON_FILES_H
#define CCT_FORMAT_PYTHON_FILES_H

#include <stdbool.h>

/* Whether it is the name that a notebook gives a cell. */
bool cct_is_python_cell(const char *file);

/* What follows site-packages or dist-packages in the path, as torch/nn/init.py does; or NULL. */
const char *cct_python_package_part(const char *file);

/* The same, or else what follows the directory of the standard library. */
const char *cct_python_library_part(const char *file);

/* The end of the path that is the same wherever the file lies: train.py, or model/__init__.py. */
const char *cct_python_file_identity(const char *file);

#endif
