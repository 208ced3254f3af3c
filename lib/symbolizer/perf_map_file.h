/* Reads a process's perf map, as far as it is that process's own. */
#ifndef SYMBOLIZER_PERF_MAP_FILE_H
#define SYMBOLIZER_PERF_MAP_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct perf_map_file {
    uint32_t pid;
    /* Each is -1 until there is one. The file stays open, so that it may be removed. */
    int directory;
    int fd;
    /* As it was when it was last read. */
    struct stat status;
};

/* Takes a descriptor of the map, or of the directory in which it will be. */
void perf_map_file_hold(struct perf_map_file *file, int fd);
void perf_map_file_close(struct perf_map_file *file);

/* Looks for the map again. True if there is one that differs from what was last read. */
bool perf_map_file_has_changed(struct perf_map_file *file);

struct perf_map_entry {
    uint64_t start;
    uint64_t size;
    const char *name;
};

/*
 * `facts` is the process's PERF_MAP_PROPERTY. A last line without its end is left out unless the
 * map `is_final`.
 */
void perf_map_file_read(struct perf_map_file *file, const char *facts, bool is_final,
                        void (*visit)(const struct perf_map_entry *entry, void *data), void *data);

#endif
