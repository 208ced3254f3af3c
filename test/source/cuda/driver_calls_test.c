/* Driver calls are classified by the real CUPTI's names, and decoded through NVIDIA's structs. */
#include "test/unit/suites.h"

#include "lib/common/cuda/cupti.h"
#include "lib/source/cuda/driver_calls.h"

#include <stdlib.h>

static void load_cupti(void)
{
    struct cct_error error;
    setenv("GPUCCT_CUPTI_LIBRARY", REAL_CUPTI, 1);
    bool loaded = cupti_load(&error);
    ck_assert_msg(loaded, "%s", error.text);
}

static const struct driver_call *call_of(CUpti_CallbackId id)
{
    const char *name = NULL;
    cupti.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    return driver_call(id, name);
}

static void expect_call(CUpti_CallbackId id, const void *parameters, enum cct_kind kind,
                        uint64_t bytes)
{
    const struct driver_call *call = call_of(id);
    struct call_details details = {.kind = call->kind};
    if (call->decode)
        call->decode(parameters, &details);
    ck_assert_msg(call->role == CALL_OPERATES && !call->expands && details.kind == kind &&
                      details.bytes == bytes,
                  "id %u (%s) is of kind %d with %zu bytes", id, call->name, details.kind,
                  (size_t)details.bytes);
}

#define EXPECT(name, kind, bytes, ...)                                                             \
    expect_call(DRIVER_ID(name), &(name##_params){__VA_ARGS__}, kind, bytes)

START_TEST(launches_and_waits_are_known_in_every_form)
{
    load_cupti();
    EXPECT(cuLaunch, CCT_KERNEL, 0, 0);
    EXPECT(cuLaunchGridAsync, CCT_KERNEL, 0, 0);
    EXPECT(cuLaunchKernel_ptsz, CCT_KERNEL, 0, 0);
    EXPECT(cuLaunchKernelEx_ptsz, CCT_KERNEL, 0, 0);
    EXPECT(cuLaunchCooperativeKernel, CCT_KERNEL, 0, 0);
    EXPECT(cuEventSynchronize, CCT_SYNC, 0, 0);
    EXPECT(cuStreamSynchronize_ptsz, CCT_SYNC, 0, 0);
#if CUDA_VERSION >= 13000
    EXPECT(cuCtxSynchronize_v2, CCT_SYNC, 0, 0);
#endif
    ck_assert_str_eq(call_of(DRIVER_ID(cuMemcpyHtoDAsync_v2_ptsz))->name, "cuMemcpyHtoDAsync");
    ck_assert(call_of(DRIVER_ID(cuGraphLaunch_ptsz))->expands);
    ck_assert(call_of(DRIVER_ID(cuLaunchCooperativeKernelMultiDevice))->expands);
}
END_TEST

START_TEST(look_alikes_are_left_out)
{
    const CUpti_CallbackId ids[] = {
        DRIVER_ID(cuLaunchHostFunc),  DRIVER_ID(cuMemMap),
        DRIVER_ID(cuMemHostGetFlags), DRIVER_ID(cuArrayGetDescriptor_v2),
        DRIVER_ID(cuMemPoolCreate),   DRIVER_ID(cuMemAddressFree)};
    load_cupti();
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        ck_assert_int_ne(call_of(ids[i])->role, CALL_OPERATES);
}
END_TEST

START_TEST(every_per_thread_copy_and_fill_has_a_decoder)
{
    load_cupti();
    int checked = 0;
    for (CUpti_CallbackId id = 1; id < DRIVER_ID(SIZE); id++) {
        const char *name;
        if (cupti.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
            (strstr(name, "cuMemcpy") || strstr(name, "cuMemset")) && strstr(name, "_pt")) {
            ck_assert_msg(!call_of(id)->expands, "%s", name);
            checked++;
        }
    }
    ck_assert_int_ge(checked, 36);
}
END_TEST

START_TEST(copies_and_fills_have_their_size_and_direction)
{
    const CUDA_MEMCPY2D flat = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                                .dstMemoryType = CU_MEMORYTYPE_HOST,
                                .WidthInBytes = 10,
                                .Height = 3};
    const CUDA_MEMCPY3D box = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                               .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                               .WidthInBytes = 10,
                               .Height = 3,
                               .Depth = 2};
    const CUDA_MEMCPY3D_PEER peer = {.WidthInBytes = 5, .Height = 3, .Depth = 2};
    load_cupti();
    EXPECT(cuMemcpyDtoHAsync_v2_ptsz, CCT_COPY_D2H, 1, .ByteCount = 1);
    EXPECT(cuMemcpyDtoDAsync_v2, CCT_COPY_D2D, 2, .ByteCount = 2);
    EXPECT(cuMemcpyHtoAAsync_v2, CCT_COPY_H2D, 3, .ByteCount = 3);
    EXPECT(cuMemcpyAtoHAsync_v2, CCT_COPY_D2H, 4, .ByteCount = 4);
    EXPECT(cuMemcpyDtoA_v2_ptds, CCT_COPY_D2D, 5, .ByteCount = 5);
    EXPECT(cuMemcpyAtoD_v2, CCT_COPY_D2D, 6, .ByteCount = 6);
    EXPECT(cuMemcpyAtoA_v2, CCT_COPY_D2D, 7, .ByteCount = 7);
    EXPECT(cuMemcpyPeerAsync_ptsz, CCT_COPY_P2P, 8, .ByteCount = 8);
    EXPECT(cuMemcpyAsync, CCT_COPY_H2H, 9, .ByteCount = 9);
    EXPECT(cuMemcpy2DAsync_v2, CCT_COPY_D2H, 30, .pCopy = &flat);
    EXPECT(cuMemcpy2DUnaligned_v2, CCT_COPY_D2H, 30, .pCopy = &flat);
    EXPECT(cuMemcpy3DAsync_v2_ptsz, CCT_COPY_H2D, 60, .pCopy = &box);
    EXPECT(cuMemcpy3DPeerAsync, CCT_COPY_P2P, 30, .pCopy = &peer);
    EXPECT(cuMemcpy3D_v2, CCT_COPY_D2D, 0, .pCopy = NULL);
    EXPECT(cuMemsetD16Async, CCT_MEMSET, 20, .N = 10);
    EXPECT(cuMemsetD32_v2_ptds, CCT_MEMSET, 40, .N = 10);
    EXPECT(cuMemsetD2D8_v2, CCT_MEMSET, 30, .dstPitch = 64, .Width = 10, .Height = 3);
    EXPECT(cuMemsetD2D32Async_ptsz, CCT_MEMSET, 120, .dstPitch = 64, .Width = 10, .Height = 3);
    EXPECT(cuMemPrefetchAsync, CCT_PREFETCH, 11, .count = 11);
}
END_TEST

START_TEST(allocations_have_their_size)
{
    const CUDA_ARRAY_DESCRIPTOR line = {.Width = 10, .Format = CU_AD_FORMAT_HALF, .NumChannels = 2};
    const CUDA_ARRAY3D_DESCRIPTOR cube = {4, 4, 4, CU_AD_FORMAT_FLOAT, 1, 0};
    CUdeviceptr address = 1;
    void *pointer = NULL;
    CUarray array = NULL;
    load_cupti();
    EXPECT(cuMemAllocAsync_ptsz, CCT_ALLOC, 1, .dptr = &address, .bytesize = 1);
    EXPECT(cuMemAllocFromPoolAsync, CCT_ALLOC, 2, .dptr = &address, .bytesize = 2);
    EXPECT(cuMemHostAlloc, CCT_PINNED_ALLOC, 3, .pp = &pointer, .bytesize = 3);
    EXPECT(cuMemHostRegister_v2, CCT_PINNED_ALLOC, 4, .p = &pointer, .bytesize = 4);
    EXPECT(cuMemCreate, CCT_ALLOC, 5, .handle = &address, .size = 5,
           .prop = &(CUmemAllocationProp){.location.type = CU_MEM_LOCATION_TYPE_DEVICE});
    EXPECT(cuMemCreate, CCT_PINNED_ALLOC, 5, .handle = &address, .size = 5,
           .prop = &(CUmemAllocationProp){.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA});
    EXPECT(cuArrayCreate_v2, CCT_ALLOC, 40, &array, &line);
    EXPECT(cuArray3DCreate_v2, CCT_ALLOC, 256, &array, &cube);
    EXPECT(cuMipmappedArrayCreate, CCT_ALLOC, 256 + 32 + 4, &(CUmipmappedArray){NULL}, &cube, 9);
    EXPECT(cuArray3DCreate_v2, CCT_ALLOC, 32, &array,
           &(CUDA_ARRAY3D_DESCRIPTOR){8, 8, 0, CU_AD_FORMAT_BC1_UNORM, 4, 0});
    EXPECT(cuArray3DCreate_v2, CCT_ALLOC, 0, &array,
           &(CUDA_ARRAY3D_DESCRIPTOR){8, 8, 0, CU_AD_FORMAT_FLOAT, 4, CUDA_ARRAY3D_SPARSE});
    EXPECT(cuMemFreeAsync, CCT_FREE, 0, .dptr = 1);
    EXPECT(cuMemRelease, CCT_FREE, 0, .handle = 1);
    EXPECT(cuMipmappedArrayDestroy, CCT_FREE, 0, NULL);
    EXPECT(cuMemHostUnregister, CCT_PINNED_FREE, 0, NULL);
}
END_TEST

void add_driver_call_tests(TCase *tests)
{
    tcase_add_test(tests, launches_and_waits_are_known_in_every_form);
    tcase_add_test(tests, look_alikes_are_left_out);
    tcase_add_test(tests, every_per_thread_copy_and_fill_has_a_decoder);
    tcase_add_test(tests, copies_and_fills_have_their_size_and_direction);
    tcase_add_test(tests, allocations_have_their_size);
}
