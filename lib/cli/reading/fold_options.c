/* Reads the folding options, and says when a name matches nothing. */
#include "lib/cli/reading/fold_options.h"

#include "lib/analysis/util/spelling.h"
#include "lib/common/text/parse.h"

#include <string.h>

static bool add_pattern(struct patterns *patterns, const char *option, bool is_regex)
{
    struct pattern pattern = {optarg, is_regex, false};
    struct cct_error error;
    if (!optarg[0]) {
        remark("%s%s", option, is_regex ? "-regex needs an expression" : " needs a name");
    } else if (!pattern_check(&pattern, &error)) {
        remark("%s-regex '%s' is no regular expression: %s", option, optarg, error.text);
    } else if (patterns->count == MAX_PATTERNS) {
        remark("%s can be given %d times; join names with | in %s-regex", option, MAX_PATTERNS,
               option);
    } else {
        patterns->at[patterns->count++] = pattern;
        return true;
    }
    return false;
}

static bool set_depth(struct fold_options *fold)
{
    uint64_t depth;
    if (!parse_count(optarg, &depth) || depth < 1) {
        remark("--depth needs a number from 1, not '%s'", optarg);
        return false;
    }
    fold->depth = depth < UINT32_MAX ? (uint32_t)depth : UINT32_MAX;
    return true;
}

bool take_fold_option(struct fold_options *fold, int option)
{
    fold->folding.all |= option == 'a';
    if (option == 'O' || option == 'X')
        return add_pattern(&fold->folding.focus, "--focus", option == 'X');
    if (option == 'H' || option == 'Y')
        return add_pattern(&fold->folding.hide, "--hide", option == 'Y');
    return option != 'D' || set_depth(fold);
}

/* People leave out a namespace or a module, so the name's last part is offered too. */
static void offer_function(struct spelling *spelling, const char *name)
{
    const char *last = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        last = depth == 0 && *at == ':' ? at + 1 : last;
    }
    char alias[SPELLING_SIZE];
    snprintf(alias, sizeof alias, "%.*s", (int)strcspn(last, "<"), last);
    spelling_offer(spelling, name);
    if (alias[0] && strcmp(alias, name) != 0)
        spelling_offer_as(spelling, name, alias);
}

static void find_nearest(struct spelling *spelling, const struct tree *tree, enum pickable pickable)
{
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.at[i];
        if (pickable == PICK_ANY || node_kind_is_frame(node->kind))
            offer_function(spelling, node->name);
        if (node->module && strncmp(spelling->typed, "lib", strlen("lib")) == 0)
            spelling_offer(spelling, node->module);
    }
    for (uint32_t i = 1; pickable == PICK_ANY && i < tree->run->ranges.count; i++)
        spelling_offer(spelling, tree->run->ranges.at[i].name);
}

static void explain(const struct pattern *pattern, const struct tree *tree, enum pickable pickable)
{
    const char *option = pickable == PICK_ANY ? "--focus" : "--hide";
    const char *sought = pickable == PICK_ANY ? "name" : "function or library";
    if (pattern->is_regex) {
        remark("%s-regex '%s' matches no %s on a path with GPU work", option, pattern->text,
               sought);
        return;
    }
    struct spelling spelling = {.typed = pattern->text};
    find_nearest(&spelling, tree, pickable);
    remark("%s '%s' matches no %s on a path with GPU work%s%s; for a part of a name or a pattern, "
           "use %s-regex",
           option, pattern->text, sought, spelling.nearest[0] ? "; the nearest is " : "",
           spelling.nearest, option);
}

/* Returns whether any of them matched. */
static bool remark_on_unmatched(const struct patterns *patterns, const struct tree *tree,
                                enum pickable pickable)
{
    bool any = false;
    for (unsigned i = 0; i < patterns->count; i++) {
        any |= patterns->at[i].has_matched;
        if (!patterns->at[i].has_matched)
            explain(&patterns->at[i], tree, pickable);
    }
    return any;
}

bool fold_has_matched(const struct fold_options *fold, const struct tree *tree)
{
    const struct folding *folding = &fold->folding;
    remark_on_unmatched(&folding->hide, tree, PICK_FRAMES);
    return remark_on_unmatched(&folding->focus, tree, PICK_ANY) || folding->focus.count == 0;
}

bool fold_or_explain(struct tree *folded, const struct tree *tree, struct fold_options *fold)
{
    /* Folding in place loses the names that the nearest is chosen from. */
    bool whole = folding_match(&fold->folding, tree);
    bool has_matched = whole && fold_has_matched(fold, tree);
    if (tree_fold(folded, tree, &fold->folding) && whole)
        return has_matched;
    remark("out of memory");
    return false;
}
