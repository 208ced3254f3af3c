/* The one way in which a profile is closed, whatever ends the process. */
#ifndef RUNTIME_OUTPUT_CLOSING_H
#define RUNTIME_OUTPUT_CLOSING_H

/* Each does nothing in a process that is not recording. */

/* Marks it finished and brings its copy up to date, in case the process does not get further. */
void closing_prepare(void);

/* Marks it finished, makes the last copy, and seals it. */
void closing_close(void);

/* Takes that back, as when an exec has failed. */
void closing_reopen(void);

#endif
