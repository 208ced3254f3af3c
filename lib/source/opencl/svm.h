/* What shared virtual memory has in common with Intel's unified shared memory. */
#ifndef SOURCE_OPENCL_SVM_H
#define SOURCE_OPENCL_SVM_H

#include "lib/source/opencl/command.h"

static inline struct allocation_key svm_key(const void *pointer)
{
    return (struct allocation_key){SPACE_POINTERS, (uintptr_t)pointer};
}

/* These record the call, and return its result. */
void *svm_end_alloc(struct command *call, void *pointer, size_t size);
cl_int svm_end_copy(struct command *call, cl_int status, void *to, const void *from, size_t size);

#endif
