/* A user's own Kokkos tool, which prints what it is told. With -DUNFENCED it asks for no fences. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct space {
    char name[64];
};

/* Kokkos finds these by name. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
#define BEGIN(event)                                                                               \
    void kokkosp_begin_##event(const char *label, uint32_t device, uint64_t *id)                   \
    {                                                                                              \
        static uint64_t count;                                                                     \
        *id = ++count;                                                                             \
        printf("begin " #event " %s\n", label);                                                    \
    }
#define WITH_ID(event, type)                                                                       \
    void kokkosp_##event(type id)                                                                  \
    {                                                                                              \
        printf(#event " %u\n", (unsigned)id);                                                      \
    }

/* It has no callbacks for scans, nor for the end of a region, so it is owed no fences there. */
BEGIN(parallel_for)
BEGIN(parallel_reduce)
WITH_ID(end_parallel_for, uint64_t)
WITH_ID(end_parallel_reduce, uint64_t)
WITH_ID(start_profile_section, uint32_t)
WITH_ID(stop_profile_section, uint32_t)
WITH_ID(destroy_profile_section, uint32_t)

void kokkosp_push_profile_region(const char *name)
{
    printf("push %s\n", name);
}

void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    *id = 7;
}

void kokkosp_allocate_data(struct space space, const char *label, const void *address,
                           uint64_t bytes)
{
    printf("allocate %s %s %u\n", space.name, label, (unsigned)bytes);
}

void kokkosp_begin_deep_copy(struct space to_space, const char *to, const void *to_address,
                             struct space from_space, const char *from, const void *from_address,
                             uint64_t bytes)
{
    printf("copy %s %s %u\n", from, to, (unsigned)bytes);
}

void kokkosp_finalize_library(void)
{
    puts("finalize");
}

#ifdef UNFENCED
void kokkosp_request_tool_settings(uint32_t count, bool *needs_fences)
{
    *needs_fences = false;
}
#endif
/* NOLINTEND(misc-unused-parameters) */
