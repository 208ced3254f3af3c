/* As much of cuBLAS as the tests call. Like the real one, it goes straight to the driver. */
#include "test/standin/standin.h"

int cublasCreate_v2(void **handle);
int cublasSaxpy_v2(void *handle, int count, const float *alpha, const float *x, int x_step,
                   const float *y, int y_step);

int cublasCreate_v2(void **handle)
{
    static struct CUfunc_st kernel = {.name = "axpy_kernel_val"};
    *handle = &kernel;
    return 0;
}

int cublasSaxpy_v2(void *handle, int count, const float *alpha, const float *x, int x_step,
                   const float *y, int y_step)
{
    void *arguments[] = {&x, &y, &alpha, &count, &x_step, &y_step};
    return (int)cuLaunchKernel(handle, 1, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL);
}
