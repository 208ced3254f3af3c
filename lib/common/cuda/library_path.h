/* Where the loader would find a library for the program. */
#ifndef COMMON_CUDA_LIBRARY_PATH_H
#define COMMON_CUDA_LIBRARY_PATH_H

/* Tries a folder, and returns the library that it has loaded from there, or NULL. */
typedef void *folder_visitor(const char *folder, const void *data);

/* Visits the folders that may hold `soname`, in the loader's order, until one gives a library.
 * Not thread-safe. */
void *library_path_visit(const char *soname, folder_visitor *visit, const void *data);

#endif
