/* Notices a CUDA driver that the program has started, and that never called us. */
#ifndef SOURCE_MISSED_CUDA_DRIVER_H
#define SOURCE_MISSED_CUDA_DRIVER_H

void cuda_driver_has_called(void);

#endif
