/* Scenarios that allocate and release. */

STEP void memory()
{
    float *managed, *pitched, *pinned, *leaked;
    size_t pitch;
    expect(cudaMallocManaged(&managed, 10000));
    expect(cudaMallocPitch(&pitched, &pitch, 512, 4));
    expect(cudaMallocHost(&pinned, 777));
    expect(cudaFree(managed));
    expect(cudaMalloc(&leaked, 500));
    expect(cudaFree(pitched));
    expect(cudaFreeHost(pinned));
    expect(cudaFree(nullptr));
}

STEP void pools()
{
    cudaStream_t stream = new_stream();
    CUmemPoolProps properties = {};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemoryPool pool;
    CUdeviceptr pooled;
    void *ordered;
    expect(cuMemPoolCreate(&pool, &properties));
    expect(cuMemAllocFromPoolAsync(&pooled, 3000, pool, stream));
    expect(cudaMallocAsync(&ordered, 700, stream));
    expect(cudaFreeAsync(ordered, stream));

    alignas(4096) static char registered[4096];
    expect(cuMemHostRegister(registered, sizeof registered, 0));
    expect(cuMemcpyHtoDAsync(pooled, registered, 100, stream));
    expect(cuStreamSynchronize(stream));
    expect(cuMemHostUnregister(registered));
    expect(cuMemcpyHtoD(pooled, registered, 1));
}

STEP CUdeviceptr from_pool_at(CUmemLocationType type, int id, size_t size)
{
    CUmemPoolProps properties = {};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {type, id};
    CUmemoryPool pool;
    CUdeviceptr pooled;
    expect(cuMemPoolCreate(&pool, &properties));
    expect(cuMemAllocFromPoolAsync(&pooled, size, pool, nullptr));
    return pooled;
}

/* This one and the next need two devices. */
STEP void distant_pools()
{
    CUdeviceptr on_host = from_pool_at(CU_MEM_LOCATION_TYPE_HOST_NUMA, 0, 1000);
    expect(cuMemcpy(address(device), on_host, 10));
    expect(cuMemFreeAsync(on_host, nullptr));
    from_pool_at(CU_MEM_LOCATION_TYPE_DEVICE, 1, 20000);
}

STEP void released_contexts()
{
    for (int i = 0; i < 3; i++) {
        CUcontext context;
        CUdeviceptr forgotten;
        expect(cuDevicePrimaryCtxRetain(&context, 1));
        expect(cuCtxSetCurrent(context));
        expect(cuMemAlloc(&forgotten, 1000));
        expect(cuDevicePrimaryCtxRelease(1));
    }
}

STEP CUdeviceptr map_memory(size_t size)
{
    CUmemAllocationProp properties = {};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr mapped;
    expect(cuMemAddressReserve(&mapped, size, 0, 0, 0));
    expect(cuMemCreate(&handle, size, &properties, 0));
    expect(cuMemMap(mapped, size, 0, handle, 0));
    expect(cuMemSetAccess(mapped, size, &access, 1));
    expect(cuMemRelease(handle));
    return mapped;
}

/* Memory that is released while it is mapped lives until it is unmapped. */
STEP void virtual_memory()
{
    const size_t size = 2 << 20;
    CUdeviceptr kept = map_memory(size);
    expect(cuMemcpy(kept + 4096, address(host), 50));
    expect(cuMemUnmap(map_memory(2 * size), 2 * size));
}

STEP void look_up_handle(CUdeviceptr mapped)
{
    CUmemGenericAllocationHandle handle;
    expect(cuMemRetainAllocationHandle(&handle, (void *)mapped));
    expect(cuMemRelease(handle));
}

/* NCCL retains and releases a handle whenever it needs to know of an address. */
STEP void retained_memory()
{
    const size_t size = 2 << 20;
    CUdeviceptr mapped = map_memory(size);
    look_up_handle(mapped);
    look_up_handle(mapped);
    expect(cuMemUnmap(mapped, size));
    look_up_handle(map_memory(2 * size));
}

STEP void touch_managed(size_t size)
{
    float *managed;
    expect(cudaMallocManaged(&managed, size));
    axpy<<<1, 32>>>(managed);
    expect(cudaDeviceSynchronize());
    managed[0]++;
    expect(cudaFree(managed));
}

STEP void first_owner()
{
    touch_managed(8000);
}

STEP void second_owner()
{
    touch_managed(7000);
}

/* The second allocation may get the first one's address before that one's records arrive. */
STEP void migrations()
{
    first_owner();
    second_owner();
}

/* A reset releases what belongs to the context, and a pool's memory does not. */
STEP void reset_memory()
{
    void *ordered;
    expect(cudaMallocAsync(&ordered, 700, 0));
    expect(cudaDeviceReset());
    expect(cudaMalloc(&device, 100));
}
