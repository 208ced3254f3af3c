/* The client API from CUDA C++. Prints what it finds. */
#include "test/gpu/programs/common.cuh"

#include <gpucct/gpucct.h>

#include <vector>

static std::vector<gpucct_operation_t> seen;

int main()
{
    gpucct_subscribe(
        [](const gpucct_operation_t *operation, void *) { seen.push_back(*operation); }, nullptr);
    gpucct_pause();
    expect(cudaMalloc(&device, sizeof host));
    axpy<<<50, 32>>>(device);
    gpucct_resume();

    expect(cudaMemcpy(device + 1, host, 40, cudaMemcpyDefault));
    axpy<<<2, 32>>>(device);
    axpy<<<3, 32>>>(device);
    expect(cudaDeviceSynchronize());
    expect(gpucct_flush());

    int64_t ns = 0;
    int status = gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, "kernel_ns", &ns);
    gpucct_object_t object = {sizeof object};
    expect(gpucct_object_find(device + 5, &object));
    expect(seen[0].kind != GPUCCT_COPY_H2D || seen[0].source != host ||
           seen[0].target != device + 1);
    expect(object.base != device || object.bytes != sizeof host);
    expect(gpucct_same_line(GPUCCT_SELF, seen[1].handle, seen[2].handle));
    std::printf("%zu %d %ld\n", seen.size(), status, long(ns));
    return gpucct_print(GPUCCT_SELF, seen[0].handle, stdout);
}
