/* The table through which every hook passes its call on. dispatch.c fills it. */
#include "lib/source/opencl/hooks.h"

cl_icd_dispatch opencl;
