/* Tells from the name of an option or a setting whether its value is a secret. */
#ifndef CCT_FORMAT_SECRET_NAMES_H
#define CCT_FORMAT_SECRET_NAMES_H

#include <stdbool.h>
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

struct cct_name_kind {
    enum cct_secrecy secrecy;
    /* As in --api-keys: several values may follow. */
    bool is_list;
    /* As in --use-token: it may well have no value. */
    bool is_switch;
    /* As in --user: its value may be USER:PASSWORD. */
    bool is_login;
};

struct cct_name_kind cct_name_kind_of(const char *name, size_t length);

#endif
