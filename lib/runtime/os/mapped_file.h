/* The file behind a loaded module, whatever has become of its name. Uses no malloc. */
#ifndef RUNTIME_OS_MAPPED_FILE_H
#define RUNTIME_OS_MAPPED_FILE_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <sys/stat.h>

enum {
    MAPPINGS_BUFFER_SIZE = 4 * PATH_MAX
};

/* Gives `visit` each line of the kernel's list of mappings, until it returns true. So does this. */
bool mappings_visit(char *buffer, bool (*visit)(char *line, void *data), void *data);

/* Too large for a small stack. */
struct mapped_file {
    /* Where the kernel says that it is or last was; NULL if it has none, as the vDSO. */
    const char *path;
    uint64_t inode;
    bool is_deleted;
    char buffer[MAPPINGS_BUFFER_SIZE];
};

/* `address` lies in the module. */
void mapped_file_find(struct mapped_file *file, uintptr_t address);

/* A descriptor of that very file, or -1 if no name leads to it any more. */
int mapped_file_open(const struct mapped_file *file, const struct dl_phdr_info *module,
                     struct stat *status);

/* A memfd with all that the file holds, or -1. It needs no name, but Linux 5.13. */
int mapped_file_recover(const struct dl_phdr_info *module);

/* A memfd with all that an open file holds, or -1. */
int mapped_file_copy(int fd, size_t size);

#endif
