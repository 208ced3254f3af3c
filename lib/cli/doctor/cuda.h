/* The checks of the CUDA driver, and of the two sources. */
#ifndef CLI_DOCTOR_CUDA_H
#define CLI_DOCTOR_CUDA_H

#include "lib/cli/doctor/check.h"

check_function check_cuda_driver;
check_function check_cupti;
check_function check_python_cupti;
check_function check_sanitizer;

/* For examine_trial. */
check_function try_cuda;

#endif
