/*
 * Replaces the numbers of counters, and takes the repeats out of nestings that have run away. The
 * ranges that hold operations are folded first and by themselves, so that others cost them no name.
 */
#include "lib/analysis/run/range_folding.h"

#include "cct/base/hash.h"
#include "lib/analysis/run/range_times.h"
#include "lib/common/text/families.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* No program means to nest deeper, unless by recursion. */
    DEEP = 32,
    /* Past DEEP, a range with more levels than this inside it is taken for one left open. */
    MOST_INSIDE = 16,
    /* With more nestings than this, fewer numbers make a counter. */
    MOST_NESTINGS = 4096,
    /* How many counters are then chosen one by one, before all are taken. */
    MOST_CHOICES = 8,
    /* And with more families than this after one first word, only that word is shown. */
    MOST_OF_WORD = 1024,
    /* Room for a name whose every byte is escaped. */
    NAME_SIZE = 4096,
};

enum runaway {
    /* A range of the family is shown once, however often it is open. */
    RUNAWAY_REPEATS = 1,
    /* And many of its numbers are open at once. */
    RUNAWAY_NUMBERS,
};

struct nesting {
    uint64_t family;
    uint32_t depth;
    /* The greatest depth at or inside it. */
    uint32_t reach;
    /* How many nestings lie inside it. */
    uint32_t size;
    /* In the folded table: what its own operations are shown under, and the ranges inside it. */
    uint32_t own;
    uint32_t inner;
    uint32_t inner_depth;
    bool holds_work;
};

struct folder {
    struct run *run;
    /* The ranges that the profiles have. */
    uint32_t count;
    struct nesting *nestings;
    struct families families;
    struct cct_map runaways;
    /* By a name's family: the places that have been made counters to save room. */
    struct cct_map chosen;
    /* By first word: how many families have it; by word and family: that it has been counted. */
    struct cct_map words;
    /* Which ranges are being folded, and how many folded ones came before them. */
    bool folds_work;
    uint32_t settled;
    TABLE_OF(struct run_range) folded;
};

const char *range_name_without(struct run *run, const char *name, uint32_t places)
{
    char copy[NAME_SIZE];
    return places ? pool_raw(&run->strings, replace_numbers(copy, sizeof copy, name, places))
                  : name;
}

const char *range_path(struct run *run, uint32_t range)
{
    const struct run_range *last = &run->ranges.at[range];
    if (!last->parent)
        return range ? last->label : "";
    return pool_format(&run->strings, "%s %s", range_path(run, last->parent), last->label);
}

static void find_work(struct folder *folder)
{
    const struct run *run = folder->run;
    for (uint32_t i = 1; i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        if (leaf->ranges && !leaf_is_range(leaf))
            folder->nestings[leaf->ranges].holds_work = true;
    }
    for (uint32_t i = folder->count - 1; i > 0; i--)
        folder->nestings[run->ranges.at[i].parent].holds_work |= folder->nestings[i].holds_work;
}

static bool is_due(const struct folder *folder, uint32_t range)
{
    return folder->nestings[range].holds_work == folder->folds_work;
}

static bool survey(struct folder *folder)
{
    struct nesting *nestings = folder->nestings;
    const struct run_range *ranges = folder->run->ranges.at;
    for (uint32_t i = 1; i < folder->count; i++) {
        if (!is_due(folder, i))
            continue;
        nestings[i].family =
            cct_hash_word(family_of(ranges[i].domain) + ranges[i].kind, family_of(ranges[i].name));
        nestings[i].reach = nestings[i].depth = nestings[ranges[i].parent].depth + 1;
        if (!families_add(&folder->families, ranges[i].name) ||
            !families_add(&folder->families, ranges[i].domain))
            return false;
    }
    for (uint32_t i = folder->count - 1; i > 0; i--) {
        if (!is_due(folder, i))
            continue;
        struct nesting *outer = &nestings[ranges[i].parent];
        outer->reach = MAX(outer->reach, nestings[i].reach);
        outer->size += nestings[i].size + 1;
    }
    return true;
}

static uint32_t runaway_of(const struct folder *folder, uint32_t range)
{
    const struct cct_map_value *known =
        cct_map_find(&folder->runaways, folder->nestings[range].family, 0);
    return known ? known->id : 0;
}

/* Looks outwards for its kin, as far as one of the same name. */
static uint32_t runaway_shown_by(const struct folder *folder, uint32_t range)
{
    const struct run_range *ranges = folder->run->ranges.at;
    const char *kin[FEW_NUMBERS];
    unsigned count = 0;
    for (uint32_t at = ranges[range].parent; at; at = ranges[at].parent) {
        if (folder->nestings[at].family != folder->nestings[range].family)
            continue;
        if (ranges[at].label == ranges[range].label)
            return RUNAWAY_REPEATS;
        unsigned known = 0;
        while (known < count && kin[known] != ranges[at].label)
            known++;
        kin[known] = ranges[at].label;
        if (known == count && ++count == FEW_NUMBERS)
            return RUNAWAY_NUMBERS;
    }
    return count > 0 ? RUNAWAY_REPEATS : 0;
}

static bool find_runaways(struct folder *folder)
{
    for (uint32_t i = 1; i < folder->count; i++) {
        bool is_deep = is_due(folder, i) && folder->nestings[i].reach > DEEP;
        uint32_t runaway = is_deep ? runaway_shown_by(folder, i) : 0;
        if (runaway > runaway_of(folder, i) &&
            !cct_map_put(&folder->runaways, folder->nestings[i].family, 0,
                         (struct cct_map_value){.id = runaway}))
            return false;
    }
    return true;
}

static uint32_t counters_of(const struct folder *folder, const char *name, unsigned most)
{
    const struct cct_map_value *chosen = cct_map_find(&folder->chosen, family_of(name), 0);
    return families_counters(&folder->families, name, most) | (chosen ? chosen->id : 0);
}

/* 0 for a name of one word. */
static uint64_t first_word_of(const char *name)
{
    size_t length = strspn(name, ASCII_LETTERS);
    return length > 0 && name[length] == ' ' ? cct_hash_bytes(0, name, length) : 0;
}

static uint32_t families_of_word(const struct folder *folder, uint64_t word)
{
    const struct cct_map_value *known = cct_map_find(&folder->words, word, 0);
    return known ? known->id : 0;
}

/* For names with more than numbers in them, such as a temporary file's or a step's in hex. */
static bool count_words(struct folder *folder)
{
    for (uint32_t i = 1; i < folder->count; i++) {
        uint64_t word = is_due(folder, i) ? first_word_of(folder->run->ranges.at[i].name) : 0;
        uint64_t family = folder->nestings[i].family;
        struct cct_map_value count = {.id = families_of_word(folder, word) + 1};
        if (word && !cct_map_find(&folder->words, word, family) &&
            !(cct_map_put(&folder->words, word, family, count) &&
              cct_map_put(&folder->words, word, 0, count)))
            return false;
    }
    return true;
}

static const char *fold_name(struct folder *folder, const char *name, unsigned most)
{
    if (families_of_word(folder, first_word_of(name)) > MOST_OF_WORD)
        return pool_format(&folder->run->strings, "%.*s " OTHER_NAME, (int)strcspn(name, " "),
                           name);
    return range_name_without(folder->run, name, counters_of(folder, name, most));
}

/* The folded range, from `at` outwards, that is this one again; or 0. */
static uint32_t find_open(const struct folder *folder, uint32_t at, const struct run_range *range)
{
    const struct run_range *open = folder->folded.at;
    while (at && (open[at].name != range->name || open[at].domain != range->domain ||
                  open[at].kind != range->kind))
        at = open[at].parent;
    return at;
}

/* A range that is left out of a nesting is still shown where it is the innermost. */
static void fold_range(struct folder *folder, uint32_t index, unsigned most)
{
    struct run_range range = folder->run->ranges.at[index];
    struct nesting *nesting = &folder->nestings[index];
    const struct nesting *outer = &folder->nestings[range.parent];
    uint32_t runaway = runaway_of(folder, index);
    range.domain = fold_name(folder, range.domain, most);
    range.name = runaway == RUNAWAY_NUMBERS
                     ? range_name_without(folder->run, range.name, ALL_PLACES)
                     : fold_name(folder, range.name, most);
    range.parent = outer->inner;
    range.time = (struct range_time){0};
    /* One step does not lie in another, so there a single pop is missing. */
    bool is_step_in_step =
        range.name == folder->folded.at[range.parent].name && strstr(range.name, ANY_NUMBER);
    uint32_t repeated = runaway || is_step_in_step ? find_open(folder, range.parent, &range) : 0;
    bool is_left_out =
        repeated || (outer->inner_depth >= DEEP && nesting->reach - nesting->depth > MOST_INSIDE);
    nesting->own =
        repeated && repeated == range.parent ? repeated : table_add(&folder->folded.table, &range);
    nesting->inner = is_left_out ? outer->inner : nesting->own;
    nesting->inner_depth = outer->inner_depth + !is_left_out;
}

static bool fold_all(struct folder *folder, unsigned most)
{
    struct table former = folder->folded.table;
    const struct run_range *settled = folder->folded.at;
    bool has_table = TABLE_INIT(folder->folded, kind);
    for (uint32_t i = 1; has_table && i <= folder->settled; i++)
        table_add(&folder->folded.table, &settled[i]);
    table_free(&former);
    if (!has_table || folder->folded.table.failed)
        return false;
    for (uint32_t i = 1; i < folder->count; i++) {
        if (is_due(folder, i))
            fold_range(folder, i, most);
    }
    return !folder->folded.table.failed;
}

static bool fits(const struct folder *folder)
{
    return folder->folded.count - folder->settled <= MOST_NESTINGS;
}

/* The range that has most inside it stands for the loop which multiplies the rest. */
static bool choose_counter(struct folder *folder)
{
    const char *name = NULL;
    uint32_t counters = 0;
    uint32_t largest = 0;
    for (uint32_t i = 1; i < folder->count; i++) {
        if (!is_due(folder, i) || (name && folder->nestings[i].size <= largest))
            continue;
        const char *other = folder->run->ranges.at[i].name;
        uint32_t known = counters_of(folder, other, MANY_NUMBERS);
        uint32_t wider = families_widen(&folder->families, other, known);
        if (wider != known) {
            name = other;
            counters = wider;
            largest = folder->nestings[i].size;
        }
    }
    return name &&
           cct_map_put(&folder->chosen, family_of(name), 0, (struct cct_map_value){.id = counters});
}

static bool fold_to_fit(struct folder *folder)
{
    if (!fold_all(folder, MANY_NUMBERS))
        return false;
    if (fits(folder))
        return true;
    bool is_counted = count_words(folder);
    for (int choices = 0; is_counted && fold_all(folder, MANY_NUMBERS); choices++) {
        if (fits(folder))
            return true;
        if (choices == MOST_CHOICES || !choose_counter(folder))
            return fold_all(folder, FEW_NUMBERS);
    }
    return false;
}

static bool fold_due(struct folder *folder)
{
    return survey(folder) && find_runaways(folder) && fold_to_fit(folder);
}

static bool fold_both(struct folder *folder)
{
    find_work(folder);
    folder->folds_work = true;
    if (!fold_due(folder))
        return false;
    folder->folds_work = false;
    folder->settled = folder->folded.count - 1;
    return fold_due(folder);
}

/* A folded range's `shown` becomes its index in the run. */
static void add_to_run(struct folder *folder)
{
    struct run *run = folder->run;
    struct run_range *folded = folder->folded.at;
    for (uint32_t i = 1; i < folder->folded.count; i++) {
        struct run_range range = folded[i];
        range.parent = folded[range.parent].shown;
        folded[i].shown = run_add_range(run, range);
        run->ranges.at[folded[i].shown].shown = folded[i].shown;
    }
    for (uint32_t i = 1; i < folder->count; i++)
        run->ranges.at[i].shown = folded[folder->nestings[i].own].shown;
}

void fold_ranges(struct run *run)
{
    struct folder folder = {.run = run, .count = run->ranges.count};
    folder.nestings = calloc(folder.count, sizeof *folder.nestings);
    if (folder.nestings && fold_both(&folder))
        add_to_run(&folder);
    else
        run->ranges.table.failed = true;
    table_free(&folder.folded.table);
    cct_map_free(&folder.runaways);
    cct_map_free(&folder.chosen);
    cct_map_free(&folder.words);
    families_free(&folder.families);
    free(folder.nestings);
}
