/* The stand-in driver's linker. It takes only PTX, and its image is the inputs joined. */
#include "test/standin/driver.h"

#include <stdlib.h>
#include <string.h>

struct CUlinkState_st {
    char *text;
    size_t length;
};

/* NOLINTBEGIN(readability-non-const-parameter): cuda.h declares them so. */
CUresult cuLinkCreate(unsigned numOptions, CUjit_option *options, void **optionValues,
                      CUlinkState *stateOut)
{
    /* Callers print the logs, which must not stay as they were found. */
    for (unsigned i = 0; i < numOptions; i++) {
        if (options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER)
            *(char *)optionValues[i] = '\0';
    }
    *stateOut = allocate_or_abort(sizeof **stateOut);
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned numOptions, CUjit_option *options,
                       void **optionValues)
{
    (void)name, (void)numOptions, (void)options, (void)optionValues;
    if (type != CU_JIT_INPUT_PTX)
        return CUDA_ERROR_NOT_SUPPORTED;
    size_t length = strnlen(data, size);
    char *text = realloc(state->text, state->length + length + sizeof "\n");
    if (!text)
        return CUDA_ERROR_OUT_OF_MEMORY;
    memcpy(mempcpy(text + state->length, data, length), "\n", sizeof "\n");
    state->text = text;
    state->length += length + 1;
    return CUDA_SUCCESS;
}
/* NOLINTEND(readability-non-const-parameter) */

CUresult cuLinkComplete(CUlinkState state, void **cubinOut, size_t *sizeOut)
{
    *cubinOut = state->text;
    if (sizeOut)
        *sizeOut = state->length + 1;
    return state->text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLinkDestroy(CUlinkState state)
{
    free(state->text);
    free(state);
    return CUDA_SUCCESS;
}
