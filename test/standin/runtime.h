/* What the files of the stand-in runtime share. */
#ifndef STANDIN_RUNTIME_H
#define STANDIN_RUNTIME_H

#include "test/standin/standin.h"

#include <cuda_runtime_api.h>

/* Keeps the result for cudaGetLastError. The two APIs number their common errors alike. */
cudaError_t runtime_result(CUresult result);

#define THROUGH_DRIVER(call) (standin_runtime_call(), runtime_result(call))

#endif
