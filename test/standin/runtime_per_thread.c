/* The _ptds and _ptsz forms, under the names that cuda_runtime_api.h gives them. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM

/* NOLINTNEXTLINE(bugprone-suspicious-include) */
#include "test/standin/runtime_stream.c"
