/*
 * Preloaded, it makes the machine rough for libgpucct alone. Variables choose how:
 *   FAULT_ALLOCATION=N     its Nth mapping, heap allocation or thread fails
 *   FAULT_PERSISTS         and so do all later ones
 *   FAULT_WITNESS=FILE     is made when that happens
 *   FAULT_FULL=DIR         files under DIR cannot grow, while DIR.full exists
 *   FAULT_NO_MAPPING=DIR   files under DIR cannot be mapped
 *   FAULT_FALLOCATE=ERRNO  fallocate fails so
 *   FAULT_FOREIGN_LINKS    every link is another user's
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define CALLER __builtin_return_address(0)

/* dlsym may allocate. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");

static int holds_caller(struct dl_phdr_info *module, size_t size, void *caller)
{
    (void)size;
    uintptr_t offset = (uintptr_t)caller - module->dlpi_addr;
    for (int i = 0; strstr(module->dlpi_name, "libgpucct.so") && i < module->dlpi_phnum; i++) {
        if (offset - module->dlpi_phdr[i].p_vaddr < module->dlpi_phdr[i].p_memsz)
            return 1;
    }
    return 0;
}

static bool allocation_fails(void *caller)
{
    static _Atomic long made;
    const char *chosen = getenv("FAULT_ALLOCATION");
    if (!chosen || !dl_iterate_phdr(holds_caller, caller))
        return false;
    long beyond = ++made - strtol(chosen, NULL, 10);
    if (beyond < 0 || (beyond > 0 && !getenv("FAULT_PERSISTS")))
        return false;
    const char *witness = getenv("FAULT_WITNESS");
    if (witness)
        mknod(witness, S_IFREG | 0600, 0);
    errno = ENOMEM;
    return true;
}

static bool is_under(int fd, const char *directory)
{
    char proc_path[sizeof "/proc/thread-self/fd/-2147483648"];
    char target[PATH_MAX] = "";
    snprintf(proc_path, sizeof proc_path, "/proc/thread-self/fd/%d", fd);
    return directory && readlink(proc_path, target, sizeof target - 1) > 0 &&
           strncmp(target, directory, strlen(directory)) == 0;
}

static bool lacks_space(int fd, off_t end)
{
    const char *directory = getenv("FAULT_FULL");
    char flag[PATH_MAX];
    struct stat status;
    if (!is_under(fd, directory))
        return false;
    snprintf(flag, sizeof flag, "%s.full", directory);
    if (access(flag, F_OK) != 0 || fstat(fd, &status) != 0 || end <= status.st_size)
        return false;
    errno = ENOSPC;
    return true;
}

void *malloc(size_t size)
{
    return allocation_fails(CALLER) ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return allocation_fails(CALLER) ? NULL : real_calloc(count, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if ((flags & MAP_SHARED) && is_under(fd, getenv("FAULT_NO_MAPPING"))) {
        errno = ENODEV;
        return MAP_FAILED;
    }
    return allocation_fails(CALLER) ? MAP_FAILED
                                    : NEXT(mmap)(address, size, protection, flags, fd, offset);
}

/* gpucct never gives the fifth argument. */
void *mremap(void *address, size_t old_size, size_t new_size, int flags, ...)
{
    return allocation_fails(CALLER) ? MAP_FAILED
                                    : NEXT(mremap)(address, old_size, new_size, flags, NULL);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *data)
{
    /* The stand-in's thread, which the runtime starts for it, is the one without attributes. */
    return attributes && allocation_fails(CALLER)
               ? EAGAIN
               : NEXT(pthread_create)(thread, attributes, function, data);
}

int fallocate(int fd, int mode, off_t offset, off_t size)
{
    const char *refusal = getenv("FAULT_FALLOCATE");
    if (refusal)
        errno = (int)strtol(refusal, NULL, 10);
    return refusal || lacks_space(fd, offset + size) ? -1 : NEXT(fallocate)(fd, mode, offset, size);
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    return lacks_space(fd, offset + (off_t)size) ? -1 : NEXT(pwrite)(fd, data, size, offset);
}

int lstat(const char *path, struct stat *status)
{
    int result = fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
    if (result == 0 && S_ISLNK(status->st_mode) && getenv("FAULT_FOREIGN_LINKS"))
        status->st_uid = geteuid() + 1;
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
