/* Tries each pattern in its three senses, and on each distinct name once. */
#include "lib/analysis/patterns.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum sense {
    WHOLE_NAME,
    PART_OF_NAME,
    EXPRESSION,
    SENSE_COUNT,
};

struct search {
    const char *pattern;
    enum sense sense;
    regex_t expression;
    TABLE_OF(struct tried {
        const char *name;
        bool matches;
    })
    tried;
};

static bool matches(struct search *search, const char *name)
{
    if (!name)
        return false;
    if (search->sense == WHOLE_NAME)
        return strcmp(name, search->pattern) == 0;
    struct tried tried = {name, false};
    uint32_t known = table_find(&search->tried.table, &tried);
    if (known)
        return search->tried.at[known].matches;
    tried.matches = search->sense == PART_OF_NAME
                        ? strstr(name, search->pattern) != NULL
                        : regexec(&search->expression, name, 0, NULL, 0) == 0;
    table_add(&search->tried.table, &tried);
    return tried.matches;
}

static bool pick(struct picked *picked, struct search *search, const struct tree *tree)
{
    bool found = false;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.at[i];
        /* A program's name is often part of its functions' names, and would pick them all. */
        bool by_module = node->module &&
                         (search->sense == WHOLE_NAME || strncmp(search->pattern, "lib", 3) == 0);
        if (matches(search, node->name) || (by_module && matches(search, node->module)))
            found = picked->nodes[i] = true;
    }
    for (uint32_t i = 1; i < tree->run->ranges.count; i++) {
        const struct run_range *range = &tree->run->ranges.at[i];
        if (matches(search, range->name) || matches(search, range->label))
            found = picked->ranges[i] = true;
    }
    return found;
}

bool patterns_pick(struct picked *picked, struct patterns *patterns, const struct tree *tree)
{
    *picked = (struct picked){calloc(tree->nodes.count, sizeof(bool)),
                              calloc(tree->run->ranges.count, sizeof(bool))};
    bool ready = picked->nodes && picked->ranges;
    for (unsigned i = 0; ready && i < patterns->count; i++) {
        struct search search = {.pattern = patterns->at[i]};
        bool compiled = regcomp(&search.expression, search.pattern, REG_EXTENDED | REG_NOSUB) == 0;
        enum sense end = compiled ? SENSE_COUNT : EXPRESSION;
        patterns->matched[i] = false;
        for (; ready && !patterns->matched[i] && search.sense < end; search.sense++) {
            ready = TABLE_INIT(search.tried, name);
            patterns->matched[i] = ready && pick(picked, &search, tree);
            table_free(&search.tried.table);
        }
        if (compiled)
            regfree(&search.expression);
    }
    return ready;
}

void picked_free(struct picked *picked)
{
    free(picked->nodes);
    free(picked->ranges);
}
