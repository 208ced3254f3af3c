/* The options with which every view is folded: --focus, --hide, --depth and --all. */
#ifndef CLI_READING_FOLD_OPTIONS_H
#define CLI_READING_FOLD_OPTIONS_H

#include "lib/analysis/tree/fold.h"

struct viewing {
    struct folding folding;
    /* 0 for no limit. */
    uint32_t depth;
};

/* clang-format off */
#define VIEWING_OPTIONS ADDING_OPTION("focus", 'O'), ADDING_OPTION("hide", 'H'), \
    ADDING_OPTION("focus-regex", 'X'), ADDING_OPTION("hide-regex", 'Y'), \
    {"depth", required_argument, NULL, 'D'}, {"all", no_argument, NULL, 'a'}
/* clang-format on */
#define VIEWING_HELP                                                                               \
    "      --focus NAME     only the paths through this function, kernel or range\n"               \
    "      --hide NAME      fold this function or library away too\n"                              \
    "      --focus-regex RE, --hide-regex RE\n"                                                    \
    "                       the same for every name in which the extended regular\n"               \
    "                       expression is found. All four may be repeated\n"                       \
    "      --depth N        only N levels of each path\n"                                          \
    "      --all            fold nothing away and shorten no name\n"

/* For any option that next_option has just given. False, after saying why, if it is malformed. */
bool take_viewing_option(struct viewing *viewing, int option);

/* After tree_fold, names the patterns that met nothing. False if the whole focus is among them. */
bool viewing_has_matched(const struct viewing *viewing, const struct tree *tree);

/* As tree_fold, but explains a failure, which a focus that matches nothing is too. */
bool viewing_fold(struct tree *folded, const struct tree *tree, struct viewing *viewing);

#endif
