/* Two threads may each spell one code, and the profile then has the text once. */
#include "lib/runtime/events/error_number.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    MAX_CODES = 64
};

const char *error_number(int code)
{
    static struct {
        /* Stored last. */
        _Atomic int code;
        _Atomic bool is_taken;
        char text[sizeof "error -2147483648"];
    } known[MAX_CODES];
    for (int i = 0; i < MAX_CODES; i++) {
        if (!known[i].is_taken && !atomic_exchange(&known[i].is_taken, true)) {
            snprintf(known[i].text, sizeof known[i].text, "error %d", code);
            known[i].code = code;
        }
        if (known[i].code == code)
            return known[i].text;
    }
    return "another error";
}
