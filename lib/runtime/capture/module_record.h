/* Describes a loaded module in the profile, well enough to find and verify its file later. */
#ifndef RUNTIME_CAPTURE_MODULE_RECORD_H
#define RUNTIME_CAPTURE_MODULE_RECORD_H

#include "cct/write/writer.h"

#include <link.h>

/* The module's index in the profile, or 0 if it cannot be stored. `address` lies in it. */
uint32_t module_record(struct cct_writer *writer, const struct dl_phdr_info *module,
                       uintptr_t address);

#endif
