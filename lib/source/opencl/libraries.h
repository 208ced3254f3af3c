/* Attaches to each OpenCL loader as it starts, and watches the libraries that could get past it. */
#ifndef SOURCE_OPENCL_LIBRARIES_H
#define SOURCE_OPENCL_LIBRARIES_H

#include "lib/common/elf/elf_module.h"

void opencl_notice(const struct dl_phdr_info *library);

#endif
