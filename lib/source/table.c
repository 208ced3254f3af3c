/* NVTX has no row: its own entry points bring all that it has, and it holds nothing back. */
#include "lib/source/table.h"

#include "lib/source/cupti/session.h"
#include "lib/source/missed/cuda_driver.h"
#include "lib/source/missed/unsupported.h"
#include "lib/source/opencl/libraries.h"
#include "lib/source/sanitizer/subscriber.h"

const struct source *const source_table[] = {
    &missed_cuda_source,
    &unsupported_source,
#if HAVE_OPENCL
    &opencl_source,
#endif
#if HAVE_CUPTI
    &cupti_source,
#endif
#if HAVE_SANITIZER
    &sanitizer_source,
#endif
    NULL,
};
