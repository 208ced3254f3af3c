/* Kokkos's regions are pushed ranges, and its profile sections are started ones. */
#ifndef SOURCE_KOKKOS_REGIONS_H
#define SOURCE_KOKKOS_REGIONS_H

#include <stdint.h>

void region_push(const char *name);
void region_pop(void);

/* Gives the id that the program gets. It is the tool's if there is no room for the section. */
uint32_t section_create(const char *name, uint32_t tools_id);

/* Each takes that id on any thread, and gives the tool's. */
uint32_t section_start(uint32_t id);
uint32_t section_stop(uint32_t id);
uint32_t section_destroy(uint32_t id);

#endif
