/*
 * Which device a call is for, as a row has it: one more than the process's index, or 0 for none. A
 * sub-device stands for the device that it is part of. Call these while the object is sure to
 * exist.
 */
#ifndef SOURCE_OPENCL_DEVICES_H
#define SOURCE_OPENCL_DEVICES_H

#include "lib/source/opencl/hooks.h"

/* Devices are numbered in the order of first use, which also puts their names into the profile. */
uint32_t opencl_device(cl_device_id device);
uint32_t opencl_device_of_queue(cl_command_queue queue);

/* These give 0 unless there is just one. */
uint32_t opencl_device_among(cl_uint count, const cl_device_id *devices);
uint32_t opencl_device_of_context(cl_context context);
uint32_t opencl_device_of_program(cl_program program);
uint32_t opencl_device_of_events(cl_uint count, const cl_event *events);

#endif
