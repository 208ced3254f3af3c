/* What the parts of the OpenCL layer share. */
#ifndef SOURCE_OPENCL_HOOKS_H
#define SOURCE_OPENCL_HOOKS_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdint.h>

/* The next layer, or the loader itself. */
extern cl_icd_dispatch opencl;

/* Each fills in the calls that it records. */
void opencl_hook_queues(cl_icd_dispatch *layer);
void opencl_hook_programs(cl_icd_dispatch *layer);
void opencl_hook_kernels(cl_icd_dispatch *layer);
void opencl_hook_buffers(cl_icd_dispatch *layer);
void opencl_hook_images(cl_icd_dispatch *layer);
void opencl_hook_svm(cl_icd_dispatch *layer);
void opencl_hook_objects(cl_icd_dispatch *layer);
void opencl_hook_extensions(cl_icd_dispatch *layer);

/* 0 if the object is not valid. */
uint64_t opencl_object_size(cl_mem object);

/* The site that allocated a valid object's memory. 0 if that is unknown, or for NULL. */
uint64_t opencl_object_site(cl_mem object);

#endif
