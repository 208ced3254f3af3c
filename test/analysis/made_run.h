/* Runs that a test describes in a table: written by the writer, loaded and named as any other. */
#ifndef TEST_MADE_RUN_H
#define TEST_MADE_RUN_H

#include "lib/analysis/tree/tree.h"

/* Some operations of one kind on one call path. */
struct work {
    /*
     * Frames from the outermost, with spaces between, each as [LIBRARY!]FUNCTION[@LINE]. The
     * function ?N has no name, and the offset N. <backward> is a handover from the frames before
     * it. <thread> begins a path on a second thread, and <unattributed> is a whole path.
     */
    const char *path;
    /* NULL unless the kind is CCT_KERNEL, which is the default. */
    const char *kernel;
    uint64_t count;
    enum cct_kind kind;
    /* These two are for each operation. */
    uint64_t bytes;
    uint64_t device_ns;
    uint32_t traits;
    /* For a wait: it follows the launches of the row before. */
    bool follows_launch;
    /* For an allocation: the bytes that are never released. */
    int64_t live_bytes;
    /* The gaps that these operations ended. */
    struct made_gaps {
        /* The number, from 1, of the row that preceded them: this one, an earlier one, or 0. */
        uint32_t after;
        int64_t count;
        int64_t ns;
        int64_t host_late_ns;
        int64_t compile_ns;
    } gaps;
};

enum {
    HOST_NS_PER_CALL = 1000
};

enum ending {
    FINISHED,
    KILLED
};

/*
 * The list ends with a row that has no path. The tree and its run last as long as the test. A run
 * with gaps takes as long as those and its device times together.
 */
struct tree made_tree(const struct work *list, enum ending ending);

#define MADE_TREE(...) made_tree((const struct work[]){__VA_ARGS__, {0}}, FINISHED)

/* The path to a node, with its lines. */
const char *path_text(const struct tree *tree, uint32_t node);

#endif
