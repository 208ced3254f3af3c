/* A thread's copy of the kernel's list of executable mappings, which has generated code too. */
#ifndef RUNTIME_CAPTURE_CODE_MAP_H
#define RUNTIME_CAPTURE_CODE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed map is empty. */
struct code_map {
    struct code_range *ranges;
    size_t count;
    size_t capacity;
};

/* Takes a fraction of a millisecond or more. False if the map may now lack something. */
bool code_map_read(struct code_map *map);
bool code_map_has(const struct code_map *map, uintptr_t address);

/* The other address of the same byte of a file, if two mappings have it as code; or 0. */
uintptr_t code_map_twin(const struct code_map *map, uintptr_t address);
void code_map_free(struct code_map *map);

#endif
