/* The bytes that a CUDA array holds, without the driver's padding. */
#ifndef SOURCE_CUDA_ARRAY_SIZE_H
#define SOURCE_CUDA_ARRAY_SIZE_H

#include <cuda.h>
#include <stdint.h>

/* Over `levels` mipmap levels. 0 for a video format other than NV12, and for packed 10-bit ones. */
uint64_t array_size(const CUDA_ARRAY3D_DESCRIPTOR *array, unsigned levels);

#endif
