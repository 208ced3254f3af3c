/* The driver's own names, so that those of a newer release are known too. */
#include "lib/source/cuda/errors.h"

#include "lib/runtime/events/error_number.h"

#include <stdatomic.h>

static const char *_Atomic names[CUDA_ERROR_UNKNOWN + 1];

void cuda_errors_learn(CUresult (*get_name)(CUresult error, const char **name))
{
    for (unsigned error = 1; get_name && error <= CUDA_ERROR_UNKNOWN; error++) {
        const char *name;
        if (get_name((CUresult)error, &name) == CUDA_SUCCESS)
            names[error] = name;
    }
}

const char *cuda_error_name(CUresult error)
{
    const char *name = error <= CUDA_ERROR_UNKNOWN ? names[error] : NULL;
    return name ? name : error_number((int)error);
}
