/* The OpenCL source: attaches to each loader, and watches the libraries that could get past it. */
#ifndef SOURCE_OPENCL_LIBRARIES_H
#define SOURCE_OPENCL_LIBRARIES_H

#include "lib/runtime/process/sources.h"

extern const struct source opencl_source;

#endif
