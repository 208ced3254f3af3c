/* Reads the folding options, and says when a name matches nothing. */
#include "lib/cli/viewing.h"

#include "cct/parse.h"
#include "lib/analysis/spelling.h"
#include "lib/cli/cli.h"

#include <stdlib.h>

static bool add_pattern(struct patterns *patterns, const char *option)
{
    if (!optarg[0])
        remark("%s needs a name", option);
    else if (patterns->count == MAX_PATTERNS)
        remark("%s can be given %d times; join names with |", option, MAX_PATTERNS);
    else
        patterns->at[patterns->count++] = optarg;
    return patterns->count > 0 && patterns->at[patterns->count - 1] == optarg;
}

static bool set_depth(struct viewing *viewing)
{
    uint64_t depth;
    if (!cct_parse_count(optarg, &depth) || depth < 1) {
        remark("--depth needs a number from 1, not '%s'", optarg);
        return false;
    }
    viewing->depth = depth < UINT32_MAX ? (uint32_t)depth : UINT32_MAX;
    return true;
}

bool take_viewing_option(struct viewing *viewing, int option)
{
    viewing->folding.all |= option == 'a';
    if (option == 'O')
        return add_pattern(&viewing->folding.focus, "--focus");
    if (option == 'H')
        return add_pattern(&viewing->folding.hide, "--hide");
    return option != 'D' || set_depth(viewing);
}

/* Returns whether any of them matched. */
static bool remark_on_unmatched(const struct patterns *patterns, const char *option,
                                const struct tree *tree)
{
    bool any = false;
    for (unsigned i = 0; i < patterns->count; i++) {
        any |= patterns->matched[i];
        struct spelling spelling = {.typed = patterns->at[i]};
        for (uint32_t node = 1; !patterns->matched[i] && node < tree->nodes.count; node++)
            spelling_offer(&spelling, tree->nodes.at[node].name);
        if (!patterns->matched[i])
            remark("%s '%s' matches no name%s%s", option, patterns->at[i],
                   spelling.nearest[0] ? "; the nearest is " : "", spelling.nearest);
    }
    return any;
}

bool viewing_has_matched(const struct viewing *viewing, const struct tree *tree)
{
    const struct folding *folding = &viewing->folding;
    remark_on_unmatched(&folding->hide, "--hide", tree);
    return remark_on_unmatched(&folding->focus, "--focus", tree) || folding->focus.count == 0;
}

bool viewing_fold(struct tree *folded, const struct tree *tree, struct viewing *viewing)
{
    if (!tree_fold(folded, tree, &viewing->folding)) {
        remark("out of memory");
        return false;
    }
    return viewing_has_matched(viewing, tree);
}
