/* A few GPU calls, in a library that is built once for OpenCL and once for the CUDA stand-in. */
#ifndef HOSTS_GPU_H
#define HOSTS_GPU_H

#ifdef __cplusplus
extern "C" {
#endif

/* Starts the driver, and makes no call that is recorded. Safe to repeat. */
void gpu_open(void);

/* Also counts the call in the file that LEDGER names, once before it and once after. */
void gpu_launch(void);

void gpu_wait(void);

/* A wait that needs none of the driver's threads, and so works in a forked child too. */
void gpu_ping(void);

/* Has the library's destructor call `function`. */
void gpu_at_unload(void (*function)(void));

/* Between gpu.c and the file of each driver. */
void driver_open(void);
void driver_launch(void);

#ifdef __cplusplus
}
#endif

#endif
