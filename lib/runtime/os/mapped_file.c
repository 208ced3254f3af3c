/* Asks the kernel's list of mappings, and where the file is gone, the mapping itself. */
#include "lib/runtime/os/mapped_file.h"

#include "cct/base/file.h"
#include "cct/base/regular_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* MREMAP_DONTUNMAP, which older headers lack. */
    LEAVING_THE_MAPPING = 4,
    FIELDS_BEFORE_INODE = 4,
};

struct search {
    struct mapped_file *file;
    uintptr_t address;
};

static bool read_line(char *line, void *data)
{
    static const char deleted[] = " (deleted)";
    struct mapped_file *file = ((struct search *)data)->file;
    uintptr_t address = ((struct search *)data)->address;
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16);
    if (address < start || address >= strtoul(rest + 1, &rest, 16))
        return false;
    for (int field = 1; field < FIELDS_BEFORE_INODE && *rest; field++)
        rest = strchrnul(rest + 1, ' ');
    file->inode = strtoull(rest, &rest, 10);
    char *path = strchr(rest, '/');
    size_t length = path ? strlen(path) : 0;
    file->is_deleted =
        length > strlen(deleted) && strcmp(path + length - strlen(deleted), deleted) == 0;
    if (file->is_deleted)
        path[length - strlen(deleted)] = '\0';
    file->path = path;
    return true;
}

/* Moves the start of a line that is left over to the front, and gives its length in `kept`. */
static bool visit_lines(char *buffer, size_t size, size_t *kept,
                        bool (*visit)(char *line, void *data), void *data)
{
    char *line = buffer;
    char *limit = buffer + size;
    for (char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1) {
        *end = '\0';
        if (visit(line, data))
            return true;
    }
    *kept = (size_t)(limit - line);
    memmove(buffer, line, *kept);
    return false;
}

bool mappings_visit(char *buffer, bool (*visit)(char *line, void *data), void *data)
{
    /* The first is empty once the main thread has ended, and the second needs Linux 3.17. */
    static const char *const lists[] = {"/proc/self/maps", "/proc/thread-self/maps"};
    bool found = false;
    bool has_lines = false;
    for (size_t i = 0; !has_lines && i < sizeof lists / sizeof *lists; i++) {
        int fd = open(lists[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        size_t kept = 0;
        for (ssize_t got;
             !found && (got = read(fd, buffer + kept, MAPPINGS_BUFFER_SIZE - kept)) > 0;) {
            has_lines = true;
            found = visit_lines(buffer, kept + (size_t)got, &kept, visit, data);
        }
        close(fd);
    }
    return found;
}

void mapped_file_find(struct mapped_file *file, uintptr_t address)
{
    file->path = NULL;
    mappings_visit(file->buffer, read_line, &(struct search){file, address});
}

/* Under overlayfs the list may give another inode than stat does, so a live path is trusted. */
int mapped_file_open(const struct mapped_file *file, const struct dl_phdr_info *module,
                     struct stat *status)
{
    const char *cause;
    int fd = file->path && !file->is_deleted ? cct_open_regular(file->path, status, &cause) : -1;
    if (fd >= 0)
        return fd;
    fd = cct_open_regular(module->dlpi_name[0] ? module->dlpi_name : "/proc/thread-self/exe",
                          status, &cause);
    if (fd < 0 || !file->path || (status->st_ino == file->inode && status->st_nlink == 0))
        return fd;
    close(fd);
    return -1;
}

/* The kernel reads the pages, so those past the file's end give EFAULT and not SIGBUS. */
static int write_pages(int copy, const void *pages, size_t from, size_t to)
{
    return cct_file_write(copy, (const char *)pages + from, to - from, from);
}

static int new_memfd(void)
{
    return memfd_create("gpucct", MFD_CLOEXEC);
}

static int copy_if(bool is_whole, int copy)
{
    if (!is_whole && copy >= 0)
        close(copy);
    return is_whole ? copy : -1;
}

int mapped_file_copy(int fd, size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (pages == MAP_FAILED)
        return -1;
    int copy = new_memfd();
    bool is_whole = copy >= 0 && write_pages(copy, pages, 0, size) == 0;
    munmap(pages, size);
    return copy_if(is_whole, copy);
}

/* The page with the ELF header, if the loader has had no reason to change it. */
static void *first_page(const struct dl_phdr_info *module)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_offset == 0 && !(segment->p_flags & PF_W))
            return (void *)(module->dlpi_addr + segment->p_vaddr);
    }
    return NULL;
}

/*
 * Only root may open a mapping's file. But anyone may make a second mapping of its first page, and
 * let that grow over the parts that were never loaded. The first then reads its page anew.
 */
int mapped_file_recover(const struct dl_phdr_info *module)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    void *original = first_page(module);
    long pages = original ? syscall(SYS_mremap, original, size, size,
                                    MREMAP_MAYMOVE | LEAVING_THE_MAPPING, NULL)
                          : -1;
    if (pages == -1)
        return -1;
    int copy = new_memfd();
    int error = copy < 0 ? errno : write_pages(copy, (void *)pages, 0, size);
    while (!error) {
        long grown = syscall(SYS_mremap, pages, size, 2 * size, MREMAP_MAYMOVE, NULL);
        if (grown == -1)
            break;
        pages = grown;
        size *= 2;
        error = write_pages(copy, (void *)pages, size / 2, size);
    }
    munmap((void *)pages, size);
    return copy_if(error == EFAULT, copy);
}
