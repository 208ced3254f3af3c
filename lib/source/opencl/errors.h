/* The names of OpenCL's error codes. */
#ifndef SOURCE_OPENCL_ERRORS_H
#define SOURCE_OPENCL_ERRORS_H

#include "lib/source/opencl/hooks.h"

/* A constant. A code without a name, such as a vendor's own, is given by its number. */
const char *opencl_error_name(cl_int status);

#endif
