/* How clients find entry points: by a call's name and the version of CUDA that they know. */
#include "test/standin/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_SYMBOL = 128,
    FIRST_PER_THREAD_VERSION = 7000,
};

/* The versions in which a call took its next form, as in cudaTypedefs.h: first _v2, then _v3. */
static const struct {
    int version;
    const char *names;
} revisions[] = {
    {3020, "cuArrayCreate cuCtxCreate cuDeviceTotalMem cuMemAlloc cuMemAllocHost cuMemAllocPitch "
           "cuMemFree cuMemGetAddressRange cuMemGetInfo cuMemHostGetDevicePointer cuMemcpy2D "
           "cuMemcpy3DAsync cuMemcpyAtoH cuMemcpyDtoD cuMemcpyDtoDAsync cuMemcpyDtoH "
           "cuMemcpyDtoHAsync cuMemcpyHtoA cuMemcpyHtoD cuMemcpyHtoDAsync cuMemsetD16 cuMemsetD8 "
           "cuModuleGetGlobal"},
    {4000, "cuCtxDestroy cuCtxPopCurrent cuCtxPushCurrent cuEventDestroy cuStreamDestroy"},
    {6050, "cuLinkAddData cuLinkCreate cuMemHostRegister"},
    {10010, "cuStreamBeginCapture"},
    {11000, "cuDevicePrimaryCtxRelease cuDevicePrimaryCtxReset cuDevicePrimaryCtxSetFlags "
            "cuGraphInstantiate"},
    {11040, "cuCtxCreate cuDeviceGetUuid"},
    {12000, "cuGetProcAddress cuGraphAddKernelNode cuGraphExecKernelNodeSetParams "
            "cuGraphExecUpdate"},
    {12030, "cuGraphAddNode"},
    {12050, "cuCtxCreate cuStreamGetCtx"},
    {12080, "cuEventElapsedTime"},
    {13000, "cuCtxGetDevice cuCtxSynchronize cuMemcpy3DBatchAsync cuMemcpyBatchAsync"},
};

/* cuda.core, on which numba-cuda stands, refuses a driver that lacks any of these. */
static const char demanded[] =
    "cuArray3DCreate cuCtxFromGreenCtx cuDevResourceGenerateDesc cuDeviceGetMemPool "
    "cuGraphChildGraphNodeGetGraph cuGraphInstantiateWithParams "
    "cuGraphNodeFindInClone cuGraphNodeSetParams cuGraphReleaseUserObject cuGraphRetainUserObject "
    "cuGraphicsUnmapResources cuGraphicsUnregisterResource cuGreenCtxCreate cuGreenCtxDestroy "
    "cuGreenCtxStreamCreate cuIpcOpenEventHandle cuLibraryLoadFromFile cuMemAddressFree "
    "cuMemImportFromShareableHandle cuMemPoolDestroy cuMemPoolImportFromShareableHandle "
    "cuMemPoolImportPointer cuMemPoolSetAccess cuMipmappedArrayCreate cuMipmappedArrayDestroy "
    "cuMipmappedArrayGetLevel cuStreamCreateWithPriority cuStreamGetCtx cuStreamIsCapturing "
    "cuSurfObjectCreate cuSurfObjectDestroy cuTexObjectCreate cuTexObjectDestroy "
    "cuThreadExchangeStreamCaptureMode cuUserObjectCreate cuUserObjectRelease";

static CUresult refuse(void)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

static bool is_listed(const char *name, const char *names)
{
    for (const char *at = names; *name && (at = strstr(at, name)); at++) {
        if ((at == names || at[-1] == ' ') && strchr(" ", at[strlen(name)]))
            return true;
    }
    return false;
}

static unsigned form_in(int version, const char *name)
{
    unsigned form = 1;
    for (size_t i = 0; i < sizeof revisions / sizeof *revisions; i++)
        form += revisions[i].version <= version && is_listed(name, revisions[i].names);
    return form;
}

static void *exported(const char *name, unsigned form, const char *stream_suffix)
{
    char symbol[MAX_SYMBOL];
    if (form > 1)
        snprintf(symbol, sizeof symbol, "%s_v%u%s", name, form, stream_suffix);
    else
        snprintf(symbol, sizeof symbol, "%s%s", name, stream_suffix);
    /* Only the driver's own symbols have this version. */
    return dlvsym(RTLD_DEFAULT, symbol, "libcuda.so.1");
}

static void *find(const char *name, int version, cuuint64_t flags)
{
    unsigned form = form_in(version, name);
    void *function = NULL;
    if (flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM &&
        version >= FIRST_PER_THREAD_VERSION) {
        function = exported(name, form, "_ptsz");
        function = function ? function : exported(name, form, "_ptds");
    }
    return function ? function : exported(name, form, "");
}

/* The tables are NVIDIA's secret. NVRTC does without them, but crashes if it cannot ask. */
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
    (void)pExportTableId;
    *ppExportTable = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *symbolStatus)
{
    int newest;
    cuDriverGetVersion(&newest);
    *pfn = NULL;
    if (cudaVersion > newest || flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
        return CUDA_ERROR_INVALID_VALUE;
    CUdriverProcAddressQueryResult status = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    /* Only base names are known, and none of those has an underscore. */
    if (!strchr(symbol, '_')) {
        *pfn = find(symbol, cudaVersion, flags);
        if (!*pfn && is_listed(symbol, demanded))
            *pfn = (void *)refuse;
        if (*pfn)
            status = CU_GET_PROC_ADDRESS_SUCCESS;
        else if (find(symbol, newest, flags))
            status = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    }
    if (symbolStatus)
        *symbolStatus = status;
    return CUDA_SUCCESS;
}
