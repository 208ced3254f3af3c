/* What gpucct needs of Kokkos's interface for tools, whose layout has been the same since 3.4. */
#ifndef SOURCE_KOKKOS_INTERFACE_H
#define SOURCE_KOKKOS_INTERFACE_H

#include <stdbool.h>
#include <stdint.h>

/* The places in an event set. */
enum kokkos_event {
    KOKKOS_BEGIN_FOR = 4,
    KOKKOS_END_FOR,
    KOKKOS_BEGIN_REDUCE,
    KOKKOS_END_REDUCE,
    KOKKOS_BEGIN_SCAN,
    KOKKOS_END_SCAN,
    KOKKOS_PUSH_REGION,
    KOKKOS_POP_REGION,
    KOKKOS_ALLOCATE,
    KOKKOS_CREATE_SECTION = 14,
    KOKKOS_START_SECTION,
    KOKKOS_STOP_SECTION,
    KOKKOS_DESTROY_SECTION,
    KOKKOS_BEGIN_COPY = 19,
    KOKKOS_END_COPY,
    KOKKOS_BEGIN_FENCE,
    KOKKOS_PROVIDE_ACTIONS = 26,
    KOKKOS_REQUEST_SETTINGS,
    /* Past the last of those. */
    KOKKOS_KNOWN_EVENTS,
    KOKKOS_ALL_EVENTS = 275,
};

typedef void kokkos_callback(void);

struct kokkos_event_set {
    kokkos_callback *callbacks[KOKKOS_ALL_EVENTS];
};

struct kokkos_space {
    char name[64];
};

struct kokkos_settings {
    bool needs_fences;
    bool reserved[255];
};

struct kokkos_actions {
    void (*fence)(uint32_t device);
    kokkos_callback *reserved[31];
};

/* A device's id has its type in the top byte. These are the types that run on the host. */
enum {
    KOKKOS_TYPE_SHIFT = 24,
    KOKKOS_SERIAL = 0,
    KOKKOS_OPENMP = 1,
    KOKKOS_HPX = 5,
    KOKKOS_THREADS = 6,
};

#endif
