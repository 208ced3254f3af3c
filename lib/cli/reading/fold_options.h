/* The options with which every view is folded: --focus, --hide, --depth and --all. */
#ifndef CLI_READING_FOLD_OPTIONS_H
#define CLI_READING_FOLD_OPTIONS_H

#include "lib/analysis/tree/fold.h"
#include "lib/cli/common/command.h"

struct fold_options {
    struct folding folding;
    /* 0 for no limit. */
    uint32_t depth;
};

#define FOLD_OPTIONS                                                                               \
    VALUE_OPTION("focus", 'O', VALUE_LIST), VALUE_OPTION("hide", 'H', VALUE_LIST),                 \
        VALUE_OPTION("focus-regex", 'X', VALUE_LIST), VALUE_OPTION("hide-regex", 'Y', VALUE_LIST), \
        VALUE_OPTION("depth", 'D', VALUE_COUNT), FLAG_OPTION("all", 'a')
#define FOLD_HELP                                                                                  \
    "      --focus NAME     only the paths through this function, kernel or range\n"               \
    "      --hide NAME      fold this function or library away too\n"                              \
    "      --focus-regex RE, --hide-regex RE\n"                                                    \
    "                       the same for every name in which the extended regular\n"               \
    "                       expression is found. All four may be repeated\n"                       \
    "      --depth N        only N levels of each path\n"                                          \
    "      --all            fold nothing away and shorten no name\n"

/* For any option that has just been read. False, after saying why, if it is malformed. */
bool take_fold_option(struct fold_options *fold, int option);

/* After tree_fold, names the patterns that met nothing. False if the whole focus is among them. */
bool fold_has_matched(const struct fold_options *fold, const struct tree *tree);

/* As tree_fold, but explains a failure, which a focus that matches nothing is too. */
bool fold_or_explain(struct tree *folded, const struct tree *tree, struct fold_options *fold);

#endif
