/* The UUID and name of each CUDA device that the process can see. */
#ifndef SOURCE_CUDA_DEVICES_H
#define SOURCE_CUDA_DEVICES_H

/* Call once the driver is loaded. It calls nothing in the driver, which is asked at the first row.
 */
void cuda_devices_start(void);

/* As `identify_devices` of struct source. It also learns the names of errors. Only the first call
 * for a profile does anything. */
void cuda_devices_identify(void);

#endif
