/* Finds the file that an exec would run. Allocates nothing. */
#ifndef COMMON_ELF_PROGRAM_PATH_H
#define COMMON_ELF_PROGRAM_PATH_H

#include <limits.h>

/* Both return 0 or an errno. The second searches PATH as execvp does. */
int check_program(const char *path);
int find_program(char path[PATH_MAX], const char *name);

#endif
