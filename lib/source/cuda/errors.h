/* The names of the driver's errors. They are asked for ahead, since a callback must not call CUDA.
 */
#ifndef SOURCE_CUDA_ERRORS_H
#define SOURCE_CUDA_ERRORS_H

#include <cuda.h>

/* Call outside any callback, with the driver's cuGetErrorName. */
void cuda_errors_learn(CUresult (*get_name)(CUresult error, const char **name));

/* A constant for `error` of struct operation. */
const char *cuda_error_name(CUresult error);

#endif
