/* The bytes that a CUDA array holds, without the driver's padding. */
#ifndef SOURCE_CUDA_ARRAY_SIZE_H
#define SOURCE_CUDA_ARRAY_SIZE_H

#include <cuda.h>
#include <stdint.h>

/* Over `levels` mipmap levels. 0 for a video format other than NV12, and for packed 10-bit ones. */
uint64_t array_size(const CUDA_ARRAY3D_DESCRIPTOR *array, unsigned levels);

/* A batched copy counts an array's elements, whose size only the array's making has told. */
void array_learn(CUarray handle, const CUDA_ARRAY3D_DESCRIPTOR *array);

/* 0 for a compressed or video format, and for an array that is part of something else. */
uint64_t array_element_size(CUarray handle);

#endif
