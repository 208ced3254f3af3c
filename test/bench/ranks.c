/*
 * Writes a made-up job in which each rank has a GPU, and a kernel on 10,000 call paths, met in an
 * order of its own, and times the commands that merge it beside a plain copy of its files. usage:
 * ranks DIRECTORY RANKS [GPUCCT]
 */
#include "cct/base/clock.h"
#include "cct/format/device.h"
#include "cct/format/row.h"
#include "cct/format/suffix.h"
#include "cct/write/tree.h"
#include "lib/runtime/capture/module_record.h"
#include "lib/runtime/os/loader.h"
#include "test/support/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATHS = 10000,
    DEPTH = 4,
    WIDTH = 10,
    /* It shares no factor with PATHS, so stepping by it meets every path. */
    STRIDE = 7919,
};

static void need(bool succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

/* The frames lie in this program, so that naming them reads real debug information. */
static void write_rank(const char *directory, int rank)
{
    static struct cct_writer writer;
    char path[PATH_MAX];
    struct dl_phdr_info self;
    uintptr_t code = (uintptr_t)write_rank;
    snprintf(path, sizeof path, "%s/job.node.%d.0" CCT_FILE_SUFFIX, directory, rank);
    need(cct_writer_create(&writer, path, rank) == 0 && loader_find(code, &self), path);
    uint32_t module = module_record(&writer, &self, code);
    struct cct_operation launch = {cct_writer_string(&writer, "<gpu kernel>").id,
                                   cct_writer_string(&writer, "cuLaunchKernel").id,
                                   cct_writer_string(&writer, "axpy").id, 0};
    uint32_t operation = cct_writer_intern(&writer, CCT_OPERATIONS, &launch);
    struct cct_device gpu = {.api = CCT_CUDA, .uuid = {1}, .name = "Made-up GPU"};
    memcpy(gpu.uuid + 1, &rank, sizeof rank);
    struct cct_device_property property = cct_device_property(&gpu);
    need(cct_writer_property(&writer, property.key, property.value), path);
    uint32_t on_gpu = cct_writer_attribute(&writer, 0, CCT_DEVICE, gpu.ordinal);
    struct cct_tree tree = {.writer = &writer};
    uint64_t seed = (uint64_t)rank + 1;
    for (uint32_t i = 0, next = random_below(&seed, PATHS); i < PATHS; i++, next += STRIDE) {
        cct_frame frames[DEPTH + 1] = {cct_make_frame(CCT_MARKER_THREAD, 0)};
        for (uint32_t level = 1, digits = next % PATHS; level <= DEPTH; level++, digits /= WIDTH)
            frames[level] = cct_make_frame(module, code - self.dlpi_addr + (uint64_t)level * WIDTH +
                                                       digits % WIDTH);
        struct cct_row *row = cct_writer_row(
            &writer, CCT_KERNEL, cct_tree_insert(&tree, 0, frames, DEPTH + 1), operation, on_gpu);
        need(row, path);
        cct_row_count(row, CCT_KERNEL, 1, 0, 1000);
        cct_row_time(row, CCT_KERNEL, 1000 + random_below(&seed, 1000), 1);
    }
    cct_writer_finish(&writer);
}

static struct rusage wait_for(pid_t child)
{
    int status;
    struct rusage usage;
    need(wait4(child, &status, 0, &usage) == child && status == 0, "a child failed");
    return usage;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static double time_command(const char *what, double copy_seconds, const char *const *words)
{
    fflush(stdout);
    uint64_t start = cct_now_ns();
    pid_t child = fork();
    if (child == 0) {
        need(freopen("/dev/null", "w", stdout), "/dev/null");
        execvp(words[0], (char *const *)words);
        need(false, words[0]);
    }
    struct rusage usage = wait_for(child);
    double seconds = (double)(cct_now_ns() - start) / CCT_NS_PER_SECOND;
    printf("  %-30s %6.2f s  %5.2f times the copy  %6.2f s of CPU  %5ld MB\n", what, seconds,
           copy_seconds > 0 ? seconds / copy_seconds : 1,
           seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), usage.ru_maxrss / 1024);
    return seconds;
}

#define TIME(what, ...) time_command(what, copy, (const char *const[]){__VA_ARGS__, NULL})

static void print_size(const char *what, const char *path)
{
    struct stat status;
    need(stat(path, &status) == 0, path);
    printf("  %-30s %6.0f MB\n", what, (double)status.st_size / 1e6);
}

static void time_commands(const char *directory, const char *gpucct)
{
    char merged[PATH_MAX];
    double copy = 0;
    snprintf(merged, sizeof merged, "%s/merged", directory);
    copy = TIME("cat into one file", "sh", "-c", "cat \"$0\"/*.gpucct >\"$0\"/merged", directory);
    print_size("the profiles", merged);
    unlink(merged);
    TIME("report", gpucct, "report", directory);
    TIME("report --view ranks", gpucct, "report", directory, "--view", "ranks");
    TIME("merge", gpucct, "merge", "-o", merged, directory);
    print_size("the merged file", merged);
    TIME("report of that", gpucct, "report", merged);
    TIME("report --view ranks of that", gpucct, "report", merged, "--view", "ranks");
}

int main(int argc, char **argv)
{
    need(argc >= 3 && mkdir(argv[1], 0777) == 0, "usage: ranks NEW-DIRECTORY RANKS [GPUCCT]");
    long ranks = strtol(argv[2], NULL, 10);
    for (int rank = 0; rank < ranks; rank++) {
        pid_t child = fork();
        if (child == 0) {
            write_rank(argv[1], rank);
            _exit(EXIT_SUCCESS);
        }
        wait_for(child);
    }
    if (argc > 3) {
        printf("%ld ranks of %d call paths:\n", ranks, PATHS);
        time_commands(argv[1], argv[3]);
    }
    return EXIT_SUCCESS;
}
