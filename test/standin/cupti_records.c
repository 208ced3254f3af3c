/* Lays out activity records. The real library then parses them, which checks their sizes. */
#include "test/standin/cupti_activity.h"

#include <string.h>

#if CUDA_VERSION >= 13010
typedef CUpti_ActivityKernel11 kernel_record;
#elif CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif

#if CUDA_VERSION >= 12080
typedef CUpti_ActivityMemcpy6 copy_record;
#define COPY_COUNT(work) .copyCount = (work)->copies
#else
typedef CUpti_ActivityMemcpy5 copy_record;
#define COPY_COUNT(work)
#endif

#define ENCODE(type, ...)                                                                          \
    (memcpy(out,                                                                                   \
            &(type){.kind = work->kind,                                                            \
                    .correlationId = work->id,                                                     \
                    .start = start,                                                                \
                    .end = start ? start + work->ns : 0,                                           \
                    __VA_ARGS__},                                                                  \
            sizeof(type)),                                                                         \
     sizeof(type))

size_t activity_encode(uint8_t *out, const struct work *work, uint64_t start)
{
    switch (work->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return ENCODE(kernel_record, .name = work->kernel);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return ENCODE(copy_record, .copyKind = work->direction, .bytes = work->bytes,
                      COPY_COUNT(work));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return ENCODE(CUpti_ActivityMemcpyPtoP4, .copyKind = work->direction, .bytes = work->bytes);
    default:
        return ENCODE(CUpti_ActivityMemset4, .bytes = work->bytes);
    }
}
