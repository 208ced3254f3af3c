/*
 * A launch has one starter for each rank. So a starter that finds another's files at its own rank
 * belongs to a later launch, as do the other ranks that came with it.
 */
#include "lib/common/directory/claim.h"

#include "cct/base/clock.h"
#include "cct/format/format.h"
#include "lib/common/directory/liveness.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LAUNCHES = 10000
};

/* Of a file's starter to ours. */
enum relation {
    OWN,
    OTHER_RANK,
    SAME_RANK,
    OTHER_LAUNCH,
    DIFFERENT_NAME,
    RELATIONS,
};

struct survey {
    DIR *directory;
    const struct run_id *run;
    /* The file that the walk is at. */
    const char *name;
    struct file_name file;
    enum relation relation;
    /* What the first walk found. */
    bool has_profile[RELATIONS];
    bool has_mark[RELATIONS];
    bool has_running_mark[RELATIONS];
    bool has_live_starter[RELATIONS];
    bool joins;
};

static enum relation relation_of(const struct file_name *file, const struct run_id *run)
{
    if (file->kind == USERS_PROFILE || strcmp(file->run.name, run->name) != 0)
        return DIFFERENT_NAME;
    if (file->run.key != run->key)
        return OTHER_LAUNCH;
    if (file->run.starter_rank != run->starter_rank)
        return OTHER_RANK;
    return file->run.starter == run->starter ? OWN : SAME_RANK;
}

/* After the last one, the walk starts again. */
static bool next_file(struct survey *survey)
{
    for (const struct dirent *entry; (entry = readdir(survey->directory));) {
        survey->name = entry->d_name;
        survey->file = file_name_parse(entry->d_name);
        survey->relation = relation_of(&survey->file, survey->run);
        if (survey->file.kind != OTHER_FILE)
            return true;
    }
    rewinddir(survey->directory);
    return false;
}

static bool is_profile(const struct file_name *file)
{
    return file->kind == PROFILE_FILE || file->kind == USERS_PROFILE;
}

struct inspection {
    bool is_gone;
    /* By its contents too. */
    bool is_ours;
    enum liveness life;
    uint64_t end_unix_ns;
};

static struct inspection inspect(const struct survey *survey)
{
    int fd = openat(dirfd(survey->directory), survey->name,
                    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct inspection found = {.is_gone = fd < 0 && errno == ENOENT};
    if (fd < 0)
        return found;
    struct cct_header header = {0};
    ssize_t size = read(fd, &header, sizeof header);
    enum file_kind kind = survey->file.kind;
    if (kind == SHARED_ID_FILE)
        found.is_ours = size == 0 || size == sizeof(uint32_t);
    else if (is_rank_mark(kind) || kind == RUNNING_MARK)
        found.is_ours = size == 0;
    else
        found.is_ours = memcmp(header.magic, CCT_MAGIC, CCT_MAGIC_SIZE) == 0 &&
                        kind != USERS_PROFILE && header.counts[CCT_MEMBERS] == 0;
    if (found.is_ours && (kind == PROFILE_FILE || kind == RUNNING_MARK)) {
        found.life = liveness_of(fd, survey->name, &survey->file, header.finished);
        found.end_unix_ns = header.start_unix_ns;
        if (header.finished)
            found.end_unix_ns += header.end_monotonic_ns - header.start_monotonic_ns;
    }
    close(fd);
    return found;
}

/* The launch's other ranks are many, and their marks need not be opened. */
static void note_starter(struct survey *survey)
{
    enum relation relation = survey->relation;
    survey->has_running_mark[relation] = true;
    if (relation >= SAME_RANK && !survey->has_live_starter[relation])
        survey->has_live_starter[relation] = inspect(survey).life != WRITER_ENDED;
}

/* Doubt is enough to spare a file, but not to add it to this run. A starter with a mark has joined.
 */
static bool is_to_be_joined(const struct survey *survey)
{
    if (survey->relation != SAME_RANK)
        return survey->relation == OWN && survey->file.kind == RUNNING_MARK;
    struct inspection found = inspect(survey);
    return found.life >= WRITER_BEATING || found.end_unix_ns > survey->run->joins_at_ns;
}

static void take_stock(struct survey *survey)
{
    while (next_file(survey)) {
        survey->has_profile[survey->relation] |= is_profile(&survey->file);
        survey->has_mark[survey->relation] |= is_rank_mark(survey->file.kind);
        if (survey->file.kind == RUNNING_MARK)
            note_starter(survey);
        if (survey->run->joins_at_ns && !survey->joins)
            survey->joins = is_to_be_joined(survey);
    }
}

/* Two that start at the same moment must not both give way. Then the first profile decides. */
static bool is_occupied_by(const struct survey *survey, enum relation relation)
{
    return survey->has_profile[relation] ||
           (survey->has_live_starter[relation] && !survey->has_running_mark[OWN] &&
            (relation == SAME_RANK || !survey->has_running_mark[OTHER_RANK]));
}

static bool rank_is_taken(const struct survey *survey)
{
    return !survey->joins && (is_occupied_by(survey, SAME_RANK) ||
                              (survey->has_mark[SAME_RANK] && !survey->has_mark[OWN]));
}

static bool launch_is_here(const struct survey *survey)
{
    return survey->joins || survey->has_profile[OTHER_RANK];
}

/* A file that the user puts there in the middle of a run must not split the run. */
static enum occupant occupant_of(const struct survey *survey)
{
    if (rank_is_taken(survey))
        return NAMESAKE;
    if (launch_is_here(survey))
        return NOBODY;
    if (is_occupied_by(survey, OTHER_LAUNCH))
        return NAMESAKE;
    return is_occupied_by(survey, DIFFERENT_NAME) ? OTHER_RUN : NOBODY;
}

/*
 * The other ranks of a namesake look like our own, and are left to their successors. A file of
 * names may serve any of them.
 */
static bool is_in_the_way(const struct survey *survey)
{
    if (survey->relation != SAME_RANK || survey->file.kind == SHARED_ID_FILE)
        return survey->relation > SAME_RANK;
    return survey->file.kind == NAMES_FILE ? !launch_is_here(survey) : !survey->joins;
}

static void note_obstacle(struct claim *claim, enum obstacle obstacle, const char *name)
{
    claim->obstacle = obstacle;
    snprintf(claim->file, sizeof claim->file, "%s", name);
}

/* The ranks and the programs that have finished are part of a live job too. */
static void find_obstacle(struct survey *survey, struct claim *claim, bool force)
{
    while (next_file(survey)) {
        enum file_kind kind = survey->file.kind;
        bool matters =
            kind == USERS_PROFILE || kind == RUNNING_MARK || (force && kind == PROFILE_FILE);
        if (claim->obstacle || !matters || !is_in_the_way(survey))
            continue;
        struct inspection found = inspect(survey);
        if (found.life != WRITER_ENDED)
            note_obstacle(claim, LIVE_FILE, survey->name);
        else if (!found.is_gone && !found.is_ours && is_profile(&survey->file))
            note_obstacle(claim, USERS_FILE, survey->name);
    }
}

static void remove_occupant(struct survey *survey, struct claim *claim)
{
    while (next_file(survey)) {
        struct inspection found = is_in_the_way(survey) ? inspect(survey) : (struct inspection){0};
        if (found.life != WRITER_ENDED)
            note_obstacle(claim, LIVE_FILE, survey->name);
        else if (found.is_ours && unlinkat(dirfd(survey->directory), survey->name, 0) != 0 &&
                 errno != ENOENT)
            note_obstacle(claim, UNREMOVABLE_FILE, survey->name);
    }
    if (!claim->obstacle)
        claim->occupant = NOBODY;
}

static void judge(struct survey *survey, struct claim *claim, bool force)
{
    claim->occupant = occupant_of(survey);
    bool has_others = survey->has_profile[OTHER_LAUNCH] || survey->has_profile[DIFFERENT_NAME];
    if (!claim->occupant && !(force && has_others))
        return;
    find_obstacle(survey, claim, force);
    if (force && !claim->obstacle)
        remove_occupant(survey, claim);
}

/* An earlier launch's shared id would give this one its number. A later file is this one's own. */
static bool is_left_over(const struct survey *survey)
{
    struct statx status;
    if (survey->file.kind == RUNNING_MARK)
        return survey->relation >= SAME_RANK;
    return survey->file.kind == SHARED_ID_FILE &&
           statx(dirfd(survey->directory), survey->name, 0, STATX_MTIME, &status) == 0 &&
           (uint64_t)(status.stx_mtime.tv_sec * CCT_NS_PER_SECOND + status.stx_mtime.tv_nsec) <
               survey->run->joins_at_ns;
}

static void remove_leftovers(struct survey *survey)
{
    while (next_file(survey)) {
        struct inspection found = is_left_over(survey) ? inspect(survey) : (struct inspection){0};
        if (found.is_ours && found.life == WRITER_ENDED)
            unlinkat(dirfd(survey->directory), survey->name, 0);
    }
}

struct claim claim_directory(const char *directory, const struct run_id *run, bool force)
{
    struct claim claim = {0};
    struct survey survey = {.directory = opendir(directory), .run = run};
    if (!survey.directory)
        return claim;
    take_stock(&survey);
    if (!survey.has_profile[OWN])
        judge(&survey, &claim, force);
    if (!claim.occupant && !survey.has_profile[OWN] && !launch_is_here(&survey))
        remove_leftovers(&survey);
    closedir(survey.directory);
    return claim;
}

static bool append(char path[PATH_MAX], size_t length, const char *separator, const char *text)
{
    return snprintf(path + length, PATH_MAX - length, "%s%s", separator, text) <
           (int)(PATH_MAX - length);
}

bool claim_beside(char directory[PATH_MAX], const struct run_id *run, enum occupant occupant)
{
    if (occupant == OTHER_RUN) {
        if (!append(directory, strlen(directory), "-", run->name))
            return false;
        occupant = claim_directory(directory, run, false).occupant;
    }
    size_t length = strlen(directory);
    for (int launch = 2; occupant; launch++) {
        char number[sizeof "-2147483648"];
        snprintf(number, sizeof number, "%d", launch);
        if (launch > MAX_LAUNCHES || !append(directory, length, ".", number))
            return false;
        occupant = claim_directory(directory, run, false).occupant;
    }
    return true;
}

static bool has_profile_that(const char *directory, const struct run_id *run, int32_t rank,
                             bool (*matches)(const struct survey *survey, int32_t rank))
{
    struct survey survey = {.directory = opendir(directory), .run = run};
    bool found = false;
    while (survey.directory && !found && next_file(&survey))
        found = survey.file.kind == PROFILE_FILE && matches(&survey, rank);
    if (survey.directory)
        closedir(survey.directory);
    return found;
}

static bool is_of_rank(const struct survey *survey, int32_t rank)
{
    if (rank == CCT_NO_RANK)
        return survey->relation <= SAME_RANK;
    return survey->relation == OWN && survey->file.rank == rank &&
           survey->file.run.step == survey->run->step;
}

static bool is_of_no_other_rank(const struct survey *survey, int32_t rank)
{
    return survey->relation == OWN &&
           (survey->file.rank == rank || survey->file.run.step != survey->run->step);
}

bool has_profile(const char *directory, const struct run_id *run, int32_t rank)
{
    return has_profile_that(directory, run, rank, is_of_rank);
}

bool has_earlier_profile(const char *directory, const struct run_id *run, int32_t rank)
{
    return has_profile_that(directory, run, rank, is_of_no_other_rank);
}
