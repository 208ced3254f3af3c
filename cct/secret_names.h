/* Tells from the name of an option or a setting whether its value is a secret. */
#ifndef CCT_SECRET_NAMES_H
#define CCT_SECRET_NAMES_H

#include <stddef.h>

/* In rising order of caution. */
enum cct_secrecy {
    CCT_NOT_SECRET,
    /* As in --tokens or --key-bits. */
    CCT_SECRET_UNLESS_NUMBER,
    CCT_SECRET_WORD,
    /* It may have spaces in it. */
    CCT_SECRET_PHRASE,
};

enum cct_secrecy cct_secrecy_of(const char *name, size_t length);

#endif
