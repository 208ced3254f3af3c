/* Reads the kernels and variables that a module's image declares. */
#ifndef STANDIN_DRIVER_IMAGE_H
#define STANDIN_DRIVER_IMAGE_H

#include "test/standin/driver.h"

struct symbol {
    struct symbol *next;
    char *name;
    bool is_kernel;
    /* A kernel's handle, which its module fills in. */
    struct CUfunc_st function;
    /* A variable's memory. It has the initial value only if the image is a cubin. */
    void *memory;
    size_t size;
};

/* False if the image is neither a cubin nor PTX. The symbols do not point into it. */
bool image_read(const void *image, struct symbol **symbols);

#endif
