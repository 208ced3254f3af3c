/* Which device each CUDA context is on. Devices are numbered as in struct row_attributes. */
#ifndef SOURCE_CUDA_CONTEXTS_H
#define SOURCE_CUDA_CONTEXTS_H

#include <cuda.h>
#include <stdint.h>

/* 0 if it is not known. Takes no lock. */
uint32_t context_device(CUcontext context);
void context_learn(CUcontext context, uint32_t device);
void context_forget(CUcontext context);

#endif
