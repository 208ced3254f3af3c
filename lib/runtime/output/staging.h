/* Keeps a copy in the output directory of a profile that is staged, or whose file was removed. */
#ifndef RUNTIME_OUTPUT_STAGING_H
#define RUNTIME_OUTPUT_STAGING_H

#include "cct/base/lock.h"
#include "cct/write/mirror.h"
#include "lib/common/directory/liveness.h"

struct process;

/* A process's. */
struct staging {
    _Atomic bool is_started;
    bool is_staged;
    /* Guards the rest. It is never held by a thread that may be recording. */
    struct cct_lock lock;
    bool has_ended;
    bool has_file;
    char directory[PATH_MAX];
    /* Its path is that of the file in the output directory, also before that is a copy. */
    struct cct_mirror mirror;
    struct live_lock live_lock;
};

/* For a profile that is written in the output directory itself. */
void staging_stand_by(struct process *process);

/* Starts copying if that file is gone. With `touches`, gives it or the copy the present time. */
void staging_check_file(struct process *process, bool touches);

/* Makes the first copy, and then one in each period. */
void staging_start(struct process *process, const char *directory);

/* Starts copying if the store has found its file removed. Call it after growth, with no lock. */
void staging_notice_removal(struct process *process);

/* Copies now, and for the last time after the remaining destructors. Takes no recording lock. */
void copier_finish(void);

/* For other endings: a copy now, the last copy, and going on after that if an exec has failed. */
void staging_copy_now(void);
void staging_end(void);
void staging_resume(void);

#endif
