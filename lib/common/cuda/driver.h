/* What can be known of the CUDA driver without starting it. */
#ifndef COMMON_CUDA_DRIVER_H
#define COMMON_CUDA_DRIVER_H

#include <stdbool.h>

#define DRIVER_SONAME "libcuda.so.1"

/* A function of the driver, or NULL if that is not loaded or lacks it. */
void *driver_function(const char *name);

/* The newest CUDA that the loaded driver supports, such as 12040, or 0 if none is loaded. */
int driver_version(void);

/* True if the process certainly can reach no GPU. */
bool driver_lacks_devices(void);

#endif
