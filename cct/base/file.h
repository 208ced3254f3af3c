/* Making and extending files without a signal and without following a link. */
#ifndef CCT_BASE_FILE_H
#define CCT_BASE_FILE_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The umask narrows both. */
enum {
    CCT_FILE_MODE = 0666,
    CCT_PRIVATE_MODE = 0600,
};

/* Each returns 0 or an errno. */
typedef int cct_file_filler(int fd, void *data);

/* The file gets its name only once it is filled, so nobody finds it half made. May be EEXIST. */
int cct_file_create(const char *path, mode_t mode, cct_file_filler *fill, void *data);

int cct_file_write(int fd, const void *data, size_t size, uint64_t offset);
int cct_file_flush(int fd);

/* Takes disk blocks at the file's end: touching a mapped hole on a full disk raises SIGBUS. */
int cct_file_allocate(int fd, size_t size, uint64_t offset);

/* A descriptor for reading and writing, or -1 with errno set. A link in its place is ENOENT. */
int cct_file_reopen(const char *path);

#endif
