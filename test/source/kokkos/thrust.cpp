/* The part of real Thrust that needs no nvcc, which would take ten seconds over a kernel. */
#include <thrust/copy.h>
#include <thrust/device_free.h>
#include <thrust/device_malloc.h>

int main()
{
    int numbers[100] = {};
    thrust::device_ptr<int> data = thrust::device_malloc<int>(100); // cudaMalloc
    thrust::copy(numbers, numbers + 100, data);                     // cudaMemcpy
    thrust::device_free(data);                                      // cudaFree
}
