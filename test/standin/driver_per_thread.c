/* The _ptds and _ptsz forms, under the names that cuda.h gives them. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "test/standin/driver_stream.c"
#include "test/standin/driver_transfers.c"
/* NOLINTEND(bugprone-suspicious-include) */
