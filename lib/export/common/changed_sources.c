/* A copy of a file is new too, and may be right, so the source is still shown. */
#include "lib/export/common/changed_sources.h"

#include "cct/base/clock.h"

#include <sys/stat.h>

enum {
    MAX_NAMED_FILES = 8
};

/* Of the first process; a time that no file is after, if its profile has gone. */
static uint64_t start_of(const struct run *run)
{
    struct cct_mapping mapping;
    struct cct_error error;
    uint64_t start = cct_mapping_open(&mapping, run->process_list.at[1].place, &error)
                         ? mapping.header->start_unix_ns
                         : UINT64_MAX;
    cct_mapping_close(&mapping);
    return start;
}

static bool was_written_after(const char *path, uint64_t unix_ns)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (uint64_t)status.st_mtim.tv_sec * CCT_NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec >
               unix_ns;
}

void warn_of_changed_sources(struct run *run, const struct tree *tree)
{
    TABLE_OF(struct run_text) files;
    bool whole = TABLE_INIT(files, text);
    for (uint32_t i = 1; whole && i < tree->nodes.count; i++) {
        const char *file = tree->nodes.at[i].file;
        whole = !file || table_add(&files.table, &(struct run_text){file});
    }
    run->strings.failed |= !whole;
    uint64_t start = start_of(run);
    const char *list = "";
    uint32_t changed = 0;
    for (uint32_t i = 1; i < files.count; i++) {
        if (!run_source_of(run, files.at[i].text) && was_written_after(files.at[i].text, start) &&
            changed++ < MAX_NAMED_FILES)
            list =
                pool_format(&run->strings, "%s%s%s", list, list[0] ? ", " : "", files.at[i].text);
    }
    table_free(&files.table);
    if (changed > MAX_NAMED_FILES)
        list = pool_format(&run->strings, "%s and %u more", list, changed - MAX_NAMED_FILES);
    if (changed)
        run_warn(run,
                 pool_format(
                     &run->strings,
                     "the source that is shown may not be what ran: %s changed after the run began",
                     list));
}
