/* Scenarios that copy and fill. */

STEP void copies()
{
    cudaStream_t stream = new_stream();
    expect(cudaMemcpy(device, host, 400, cudaMemcpyHostToDevice));
    expect(cudaMemcpyAsync(device, host, 40, cudaMemcpyHostToDevice, stream));
    expect(cudaMemcpy2D(device, 64, host, 32, 20, 3, cudaMemcpyHostToDevice));
    expect(cudaMemcpy(host, device, 300, cudaMemcpyDeviceToHost));
    expect(cudaMemcpy(device + 512, device, 200, cudaMemcpyDeviceToDevice));
    expect(cudaMemsetAsync(device, 0, 1000, stream));
    expect(cudaStreamSynchronize(stream));
}

STEP void unified_copies()
{
    expect(cuMemcpy(address(device + 100), address(host), 1));
    expect(cuMemcpy(address(host), address(device + 1023), 2));
    expect(cuMemcpy(address(device + 512), address(device), 4));
    expect(cuMemcpy(address(host + 512), address(host), 8));
}

STEP void driver_transfers()
{
    cudaStream_t stream = new_stream();
    void *pinned;
    expect(cuMemAllocHost(&pinned, 4096));
    expect(cuMemcpyHtoD(address(device), host, 16));
    expect(cuMemcpyHtoDAsync(address(device), pinned, 32, stream));
    expect(cuMemcpyDtoHAsync(host, address(device), 64, stream));

    CUDA_MEMCPY3D box = {};
    box.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    box.srcDevice = address(device);
    box.dstMemoryType = CU_MEMORYTYPE_HOST;
    box.dstHost = pinned;
    box.WidthInBytes = box.srcPitch = box.dstPitch = 16;
    box.Height = box.srcHeight = box.dstHeight = 4;
    box.Depth = 2;
    expect(cuMemcpy3DAsync(&box, stream));

    CUarray array;
    CUDA_ARRAY_DESCRIPTOR line = {100, 0, CU_AD_FORMAT_FLOAT, 1};
    expect(cuArrayCreate(&array, &line));
    expect(cuMemcpyHtoA(array, 0, host, 256));
    expect(cuMemcpyAtoH(pinned, array, 0, 4));
    expect(cuArrayDestroy(array));

    expect(cuMemsetD16(address(device), 7, 10));
    expect(cuMemsetD2D32Async(address(device), 512, 7, 5, 3, stream));
    expect(cuStreamSynchronize(stream));
}

#if CUDA_VERSION >= 13000
static CUDA_MEMCPY3D_BATCH_OP box_between(const void *to, const void *from, CUextent3D extent)
{
    CUDA_MEMCPY3D_BATCH_OP box = {};
    box.src.type = box.dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
    box.src.op.ptr.ptr = address(from);
    box.dst.op.ptr.ptr = address(to);
    box.extent = extent;
    box.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    return box;
}

STEP void batches()
{
    cudaStream_t stream = new_stream();
    CUdeviceptr to[] = {address(device), address(device + 64), address(host + 128)};
    CUdeviceptr from[] = {address(host), address(host), address(device + 128)};
    size_t sizes[] = {10, 20, 40}, first = 0;
    CUmemcpyAttributes attributes = {};
    attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    expect(cuMemcpyBatchAsync(to, from, sizes, 3, &attributes, &first, 1, stream));

    CUDA_MEMCPY3D_BATCH_OP box = box_between(device + 512, device, {8, 4, 3});
    expect(cuMemcpy3DBatchAsync(1, &box, 0, stream));

    CUDA_ARRAY_DESCRIPTOR line = {100, 0, CU_AD_FORMAT_FLOAT, 1};
    box = box_between(nullptr, host, {50, 1, 1});
    box.dst = {CU_MEMCPY_OPERAND_TYPE_ARRAY};
    expect(cuArrayCreate(&box.dst.op.array.array, &line));
    expect(cuMemcpy3DBatchAsync(1, &box, 0, stream));
    expect(cuStreamSynchronize(stream));
}
#else
void batches()
{
    std::fputs("this form of batched copy needs CUDA 13\n", stderr);
    std::exit(SKIPPED);
}
#endif

STEP void two_devices()
{
    int count;
    expect(cudaGetDeviceCount(&count));
    if (count < 2) {
        std::fputs("there is only one GPU\n", stderr);
        std::exit(SKIPPED);
    }
    float *other;
    expect(cudaSetDevice(1));
    expect(cudaMalloc(&other, 10000));
    axpy<<<6, 32>>>(other);
    expect(cudaMemcpyPeer(other, 1, device, 0, 90));
    expect(cuMemcpy(address(device), address(other), 9));
    expect(cudaFree(other));
    expect(cudaSetDevice(0));
    expect(cudaMalloc(&other, 500));
    axpy<<<1, 32>>>(other);
    expect(cudaDeviceSynchronize());
}
