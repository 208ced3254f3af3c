/* A second module, with a kernel of the same name as one in the first. */
static __global__ void scale(float *x)
{
    x[threadIdx.x] *= 3;
}

void launch_namesake(float *x)
{
    scale<<<9, 64>>>(x);
    cudaGetLastError();
}
