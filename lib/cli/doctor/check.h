/* One line of `gpucct doctor`. */
#ifndef CLI_DOCTOR_CHECK_H
#define CLI_DOCTOR_CHECK_H

#include "cct/base/error.h"

/* Starts a part, and says in `finding` what it saw. True if the part works. */
typedef bool check_function(struct cct_error *finding);

/* Ends a check that has succeeded, as cct_fail ends the others. */
#define found(...) (!cct_fail(__VA_ARGS__))

/* Runs the check in a process of its own, which may crash or hang, and prints its line. */
void examine_part(const char *part, check_function *check);

#endif
