/* Edit distance, ignoring case. */
#include "lib/analysis/util/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strnlen(b, SPELLING_SIZE - 1);
    size_t row[SPELLING_SIZE];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
    spelling_offer_as(spelling, candidate, candidate);
}

void spelling_offer_as(struct spelling *spelling, const char *candidate, const char *alias)
{
    size_t distance = edit_distance(alias, spelling->typed);
    bool is_nearest = strcmp(candidate, spelling->nearest) == 0;
    if (!spelling->nearest[0] || distance < spelling->distance) {
        if (!is_nearest) {
            memcpy(spelling->runner_up, spelling->nearest, sizeof spelling->runner_up);
            spelling->runner_up_distance = spelling->distance;
        }
        snprintf(spelling->nearest, sizeof spelling->nearest, "%s", candidate);
        spelling->distance = distance;
    } else if (!is_nearest &&
               (!spelling->runner_up[0] || distance < spelling->runner_up_distance)) {
        snprintf(spelling->runner_up, sizeof spelling->runner_up, "%s", candidate);
        spelling->runner_up_distance = distance;
    }
}
