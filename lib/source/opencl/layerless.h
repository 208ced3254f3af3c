/* Stands in front of an OpenCL loader that has no layers, such as NVIDIA's. */
#ifndef SOURCE_OPENCL_LAYERLESS_H
#define SOURCE_OPENCL_LAYERLESS_H

#include "lib/common/elf/elf_module.h"

/* Call as the loader starts. A second call does nothing. */
void layerless_attach(const struct dl_phdr_info *loader);

#endif
