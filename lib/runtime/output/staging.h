/* Keeps a copy in the output directory of a profile that is staged, or whose file was removed. */
#ifndef RUNTIME_OUTPUT_STAGING_H
#define RUNTIME_OUTPUT_STAGING_H

#include "cct/write/writer.h"

/* One of these comes first: for a profile in the output directory itself, or for a staged one. */
void staging_stand_by(struct cct_writer *writer);
void staging_start(struct cct_writer *writer, const char *directory);

/* Whether the output directory has a copy, and not the file that is being written. */
bool staging_is_copying(void);

/* Starts copying if that file is gone. With `touches`, gives it or the copy the present time. */
void staging_check_file(bool touches);

/* Starts copying if the store has found its file removed. Call it after growth, with no lock. */
void staging_notice_removal(void);

/* A copy now, the last copy, and going on after that. None takes a lock that recording holds. */
void staging_copy_now(void);
void staging_end(void);
void staging_resume(void);

#endif
