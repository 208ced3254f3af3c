/*
 * OMPT does not tell which function has a region's or a task's work. Readers need that for its
 * line wherever the maker has ended in a jump to the runtime, and so has left no frame.
 */
#ifndef SOURCE_OPENMP_KMP_BODIES_H
#define SOURCE_OPENMP_KMP_BODIES_H

#include "lib/common/elf/elf_module.h"

#include <stddef.h>

/* Only for constructors. It follows the first runtime that it is given, on x86-64 and aarch64. */
void kmp_bodies_watch(const struct dl_phdr_info *runtime);

/* What this thread last passed for a region and for a task, until it is taken. */
extern _Thread_local uintptr_t kmp_region_body __attribute__((tls_model("initial-exec")));
extern _Thread_local const struct kmp_task {
    void *shared_variables;
    uintptr_t body;
} * kmp_task __attribute__((tls_model("initial-exec")));

/* Each gives 0 for work that was made through another function. */
static inline uintptr_t kmp_take_region_body(void)
{
    uintptr_t body = kmp_region_body;
    kmp_region_body = 0;
    return body;
}

static inline uintptr_t kmp_take_task_body(void)
{
    uintptr_t body = kmp_task ? kmp_task->body : 0;
    kmp_task = NULL;
    return body;
}

#endif
