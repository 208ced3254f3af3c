/* Foresees the failure of an exec for want of a script's interpreter or a program's loader. */
#ifndef CLI_RUN_INTERPRETER_H
#define CLI_RUN_INTERPRETER_H

/* 0, or the errno that the exec would give. A file that cannot be read passes. */
int check_interpreter(const char *program);

#endif
