/* Names the runtime to a driver that asks for its tools, whatever has become of the environment. */
#ifndef RUNTIME_INHERIT_DRIVER_VARIABLES_H
#define RUNTIME_INHERIT_DRIVER_VARIABLES_H

#include "lib/common/elf/elf_module.h"

/* For the CUDA driver, or an OpenCL loader with layers, as it starts. */
void driver_variables_answer(const struct dl_phdr_info *driver);

#endif
