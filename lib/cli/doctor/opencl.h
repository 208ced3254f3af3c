/* The lines of OpenCL: one for the library path's loader, and one for each of Python's. */
#ifndef CLI_DOCTOR_OPENCL_H
#define CLI_DOCTOR_OPENCL_H

void examine_opencl(void);

#endif
