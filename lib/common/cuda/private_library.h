/* Loads a library for our use alone. */
#ifndef COMMON_CUDA_PRIVATE_LIBRARY_H
#define COMMON_CUDA_PRIVATE_LIBRARY_H

/*
 * As dlopen of a path with a slash. Unless the program has loaded that file already, it can never
 * be given this copy: its libraries get what they would have got without us.
 */
void *private_library_open(const char *path);

#endif
