/* What stands for an error that has no name. */
#ifndef RUNTIME_EVENTS_ERROR_NUMBER_H
#define RUNTIME_EVENTS_ERROR_NUMBER_H

/* A constant for `error` of struct operation, such as "error -9999". `code` is not 0. */
const char *error_number(int code);

#endif
