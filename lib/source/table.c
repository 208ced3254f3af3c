/* The table of sources, with whether each is built. Each is defined in its own file. */
#include "lib/source/table.h"

#define SOURCES(ROW)                                                                               \
    ROW(missed_cuda_source, 1)                                                                     \
    ROW(unsupported_source, 1)                                                                     \
    ROW(gomp_source, 1)                                                                            \
    ROW(ompt_source, 1)                                                                            \
    ROW(pytorch_source, 1)                                                                         \
    ROW(kokkos_source, 1)                                                                          \
    ROW(nvtx_source, HAVE_NVTX)                                                                    \
    ROW(opencl_source, HAVE_OPENCL)                                                                \
    ROW(cuda_compilers_source, HAVE_CUPTI)                                                         \
    ROW(cupti_source, HAVE_CUPTI)                                                                  \
    ROW(sanitizer_source, HAVE_SANITIZER)

#define DECLARE(name, is_built) extern const struct source name;
#define ADDRESS(name, is_built) ADDRESS_IF(is_built)(name)
#define ADDRESS_IF(is_built) ADDRESS_IF_##is_built
#define ADDRESS_IF_0(name)
#define ADDRESS_IF_1(name) &(name),

SOURCES(DECLARE)

const struct source *const source_table[] = {SOURCES(ADDRESS) NULL};
