/* A check of one part, which gives one line of `gpucct doctor`. */
#ifndef CLI_DOCTOR_CHECK_H
#define CLI_DOCTOR_CHECK_H

#include "cct/base/error.h"

/* Starts a part, and says in `detail` what it saw. True if the part works. */
typedef bool check_function(struct cct_error *detail);

/* Ends a check that has succeeded, as cct_fail ends the others. */
#define check_passed(...) (!cct_fail(__VA_ARGS__))

/* Runs the check in a process of its own, which may crash or hang, and prints its line. */
void examine_part(const char *part, check_function *check);

#endif
