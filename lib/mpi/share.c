/* Ranks whose paths give the same entries have one directory, and divide those among them. */
#include "lib/mpi/share.h"

#include "cct/base/hash.h"
#include "cct/base/regular_file.h"
#include "lib/analysis/symbols/stored_names.h"
#include "lib/cli/common/message.h"
#include "lib/cli/output/privacy.h"
#include "lib/common/directory/file_name.h"
#include "lib/mpi/channel.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* One path of one rank. The root numbers those that have the same fingerprint. */
struct portion {
    uint64_t fingerprint;
    uint32_t part;
    uint32_t parts;
};

static uint64_t hash_file(uint64_t hash, const char *path)
{
    struct cct_header header = {0};
    struct stat status;
    const char *cause;
    int fd = cct_open_regular(path, &status, &cause);
    if (fd < 0)
        return cct_hash_string(hash, path);
    ssize_t size = read(fd, &header, sizeof header);
    close(fd);
    hash = cct_hash_word(cct_hash_word(hash, status.st_ino), (uint64_t)status.st_size);
    return cct_hash_bytes(hash, &header, size > 0 ? (size_t)size : 0);
}

/*
 * Nodes that were set up alike repeat paths and inodes, and names that users choose. So a header,
 * which has clocks or checksums, counts for such a name and for the first profile. To take one
 * directory for two costs only time, since copies of a process count once.
 */
static uint64_t fingerprint_of(const struct scan *scan)
{
    if (!scan->is_directory)
        return hash_file(1, scan->path);
    uint64_t hash = 0;
    bool has_header = false;
    for (size_t i = 0; i < scan->count; i++) {
        const struct dirent *entry = scan->entries[i];
        enum file_kind kind = file_name_parse(entry->d_name).kind;
        hash = cct_hash_string(cct_hash_word(hash, entry->d_ino), entry->d_name);
        if (is_rank_mark(kind) || (kind == PROFILE_FILE && has_header))
            continue;
        char path[PATH_MAX + NAME_MAX + 1];
        snprintf(path, sizeof path, "%s/%s", scan->path, entry->d_name);
        hash = hash_file(hash, path);
        has_header = true;
    }
    return hash;
}

static void number_portions(const struct parcel *ranks)
{
    TABLE_OF(struct portion) seen;
    channel_need(TABLE_INIT(seen, fingerprint));
    for (int pass = 0; pass < 2; pass++) {
        for (int rank = 0; rank < channel_ranks(); rank++) {
            struct portion *portions = ranks[rank].bytes;
            for (size_t i = 0; i < ranks[rank].size / sizeof *portions; i++) {
                uint32_t index = table_add(&seen.table, &portions[i]);
                if (pass == 0)
                    portions[i].part = seen.at[index].parts++;
                else
                    portions[i].parts = seen.at[index].parts;
            }
        }
    }
    channel_need(!seen.table.failed);
    table_free(&seen.table);
}

static void divide(struct parcel *own)
{
    if (channel_rank() != ROOT) {
        channel_send(ROOT, own->bytes, own->size);
        free(own->bytes);
        *own = channel_receive(ROOT);
        return;
    }
    struct parcel *ranks = calloc((size_t)channel_ranks(), sizeof *ranks);
    channel_need(ranks);
    ranks[ROOT] = *own;
    for (int rank = 1; rank < channel_ranks(); rank++)
        ranks[rank] = channel_receive(rank);
    number_portions(ranks);
    for (int rank = 1; rank < channel_ranks(); rank++) {
        channel_send(rank, ranks[rank].bytes, ranks[rank].size);
        free(ranks[rank].bytes);
    }
    free(ranks);
}

/* Entries that are divided as one sequence, and how many of them come before a path's. */
struct sequence {
    size_t count;
    size_t before;
};

/* Parts are ranges, so that the ranks in their order have the files in theirs. */
static size_t start_of(const struct scan *scan, struct sequence all, uint32_t part, uint32_t parts)
{
    size_t start = (all.count * part + parts - 1) / parts;
    return start < all.before ? 0 : MIN(start - all.before, scan->count);
}

static void warn_of_empty(const struct scan *scan, const struct portion *portion)
{
    char host[HOST_NAME_MAX + 1] = "";
    char others[64] = "";
    gethostname(host, sizeof host - 1);
    if (portion->parts > 1)
        snprintf(others, sizeof others, "; %u more ranks or paths have none", portion->parts - 1);
    remark("%s holds no profile where rank %d of the merge runs, on %s%s", scan->path,
           channel_rank(), host, others);
}

static void take_portion(struct share *share, struct run *run, const struct scan *scan,
                         const struct portion *portion, struct sequence all)
{
    struct listing *listing = &share->listing;
    size_t first = listing->count;
    channel_need(list_scanned(listing, scan, start_of(scan, all, portion->part, portion->parts),
                              start_of(scan, all, portion->part + 1, portion->parts)));
    if (scan->count == 0 && portion->part == 0)
        warn_of_empty(scan, portion);
    if (scan->is_directory)
        stored_names_load_part(run, scan->path, portion->part, portion->parts);
    for (size_t i = first; i < listing->count; i++) {
        struct survey_entry survey = {.directory = portion->fingerprint};
        survey.has_header = identity_read(&survey.identity, listing->places[i]);
        channel_need(table_add(&share->surveys.table, &survey));
        stored_names_load(run, listing->places[i]);
    }
}

/*
 * A last portion stands for the whole list of paths. Those that just the ranks with this list have
 * are divided together, since each may be a single file.
 */
static void take_portions(struct share *share, struct run *run, const struct scan *scans,
                          size_t count)
{
    struct portion *portions = calloc(count + 1, sizeof *portions);
    channel_need(portions && LIST_INIT(share->surveys));
    for (size_t i = 0; i < count; i++) {
        portions[i].fingerprint = fingerprint_of(&scans[i]);
        portions[count].fingerprint =
            cct_hash_word(portions[count].fingerprint, portions[i].fingerprint);
    }
    struct parcel own = {portions, (count + 1) * sizeof *portions};
    divide(&own);
    portions = own.bytes;
    struct sequence together = {0};
    for (size_t i = 0; i < count; i++)
        together.count += portions[i].parts == portions[count].parts ? scans[i].count : 0;
    for (size_t i = 0; i < count; i++) {
        bool is_together = portions[i].parts == portions[count].parts;
        take_portion(share, run, &scans[i], &portions[i],
                     is_together ? together : (struct sequence){scans[i].count, 0});
        together.before += is_together ? scans[i].count : 0;
    }
    free(portions);
}

bool share_find(struct share *share, struct run *run, char *const *paths)
{
    size_t count = 1;
    while (paths[count])
        count++;
    struct scan *scans = calloc(count, sizeof *scans);
    channel_need(scans);
    struct cct_error error;
    size_t opened = 0;
    while (opened < count && scan_open(&scans[opened], paths[opened], &error))
        opened++;
    bool found = channel_agree(opened == count, &error);
    if (found)
        take_portions(share, run, scans, count);
    while (opened > 0)
        scan_close(&scans[--opened]);
    free(scans);
    return found;
}

void share_free(struct share *share)
{
    listing_free(&share->listing);
    table_free(&share->surveys.table);
}

mode_t share_privacy(const struct share *share, const struct run *run, const char *target)
{
    struct listing names = {0};
    for (uint32_t i = 1; i < run->known.files.count; i++)
        channel_need(listing_add_place(&names, (struct cct_place){run->known.files.at[i].path, 0}));
    mode_t barred = names.count ? privacy_of_files(&names, target) : 0;
    listing_free(&names);
    return barred | (share->listing.count ? privacy_of_files(&share->listing, target) : 0);
}
