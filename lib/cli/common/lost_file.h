/* Ends the command in good order when a file that it has mapped shrinks or fails under it. */
#ifndef CLI_COMMON_LOST_FILE_H
#define CLI_COMMON_LOST_FILE_H

void watch_for_lost_files(void);

/* Runs in a signal handler, before the message. It replaces the one before, and may be NULL. */
void on_lost_file(void (*clean_up)(void));

#endif
