/* The stand-in driver's modules. A library is a module too, and its kernels are functions. */
#include "test/standin/driver_image.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Past the numbers that the stand-in runtime gives its fat binaries and their kernels. */
    FIRST_MODULE = 1000,
    FIRST_FUNCTION = 10000,
};

struct CUmod_st {
    struct symbol *symbols;
};

static CUresult load(CUmodule *module, const void *image)
{
    static _Atomic uint32_t next_module = FIRST_MODULE;
    static _Atomic uint32_t next_function = FIRST_FUNCTION;
    struct symbol *symbols = NULL;
    if (!image_read(image, &symbols))
        return CUDA_ERROR_INVALID_IMAGE;
    uint32_t id = next_module++;
    for (struct symbol *each = symbols; each; each = each->next) {
        if (each->is_kernel)
            each->function = (struct CUfunc_st){each->name, id, next_function++, {0}};
        else
            block_adopt((uintptr_t)each->memory, each->size, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, 0);
    }
    *module = allocate_or_abort(sizeof **module);
    (*module)->symbols = symbols;
    return CUDA_SUCCESS;
}

/* The names are kept, since records that point to them may still come. */
static CUresult unload(CUmodule module)
{
    for (struct symbol *each = module->symbols, *next; each; each = next) {
        next = each->next;
        if (each->memory)
            block_remove((uintptr_t)each->memory);
        free(each->memory);
        free(each);
    }
    free(module);
    return CUDA_SUCCESS;
}

static struct symbol *find(CUmodule module, const char *name, bool is_kernel)
{
    struct symbol *each = module->symbols;
    while (each && (each->is_kernel != is_kernel || strcmp(each->name, name) != 0))
        each = each->next;
    return each;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    TRACE(cuModuleLoadData, module, image);
    return trace_exit(&call, load(module, image));
}

/* libgomp refuses a driver that lacks this call, but never makes it. */
CUresult cuModuleLoad(CUmodule *module, const char *fname)
{
    TRACE(cuModuleLoad, module, fname);
    return trace_exit(&call, CUDA_ERROR_NOT_SUPPORTED);
}

CUresult cuModuleUnload(CUmodule hmod)
{
    TRACE(cuModuleUnload, hmod);
    return trace_exit(&call, unload(hmod));
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    struct symbol *kernel = find(hmod, name, true);
    if (!kernel)
        return CUDA_ERROR_NOT_FOUND;
    *hfunc = &kernel->function;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    const struct symbol *variable = find(hmod, name, false);
    if (!variable)
        return CUDA_ERROR_NOT_FOUND;
    if (dptr)
        *dptr = (uintptr_t)variable->memory;
    if (bytes)
        *bytes = variable->size;
    return CUDA_SUCCESS;
}

/* NOLINTBEGIN(readability-non-const-parameter): cuda.h declares them so. */
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues)
{
    TRACE(cuModuleLoadDataEx, module, image, numOptions, options, optionValues);
    return trace_exit(&call, load(module, image));
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions)
{
    TRACE(cuLibraryLoadData, library, code, jitOptions, jitOptionsValues, numJitOptions,
          libraryOptions, libraryOptionValues, numLibraryOptions);
    return trace_exit(&call, load((CUmodule *)library, code));
}
/* NOLINTEND(readability-non-const-parameter) */

CUresult cuLibraryUnload(CUlibrary library)
{
    TRACE(cuLibraryUnload, library);
    return trace_exit(&call, unload((CUmodule)library));
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    return cuModuleGetFunction((CUfunction *)pKernel, (CUmodule)library, name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name)
{
    return cuModuleGetGlobal(dptr, bytes, (CUmodule)library, name);
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel)
{
    *pFunc = (CUfunction)kernel;
    return CUDA_SUCCESS;
}
