/* The process's part in naming generated code: it shows the symbolizer which map to believe. */
#ifndef RUNTIME_OUTPUT_PERF_MAP_H
#define RUNTIME_OUTPUT_PERF_MAP_H

#include "cct/write/writer.h"

/* The index of the module of generated code, or 0 if it cannot be stored. */
uint32_t perf_map_module(struct cct_writer *writer);

/* After symbolizer_resume, since the symbolizer has let go of the map. */
void perf_map_resume(const struct cct_writer *writer);

/* For each address that is recorded in that module. */
void perf_map_watch(uintptr_t address);

/* As the profile is closed: notes the addresses at which the map will show other code than ran. */
void perf_map_note_replaced_code(struct cct_writer *writer);

#endif
