/* Names are known by build id, so it does not matter which process or run a file was made for. */
#include "lib/analysis/symbols/stored_names.h"

#include "cct/base/clock.h"
#include "cct/base/hash.h"
#include "lib/analysis/symbols/symbol_reader.h"
#include "lib/common/directory/file_name.h"
#include "lib/common/directory/symbolizer_socket.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_WAIT_NS (30 * CCT_NS_PER_SECOND)

static int is_file_of_names(const struct dirent *entry)
{
    return is_names_file(entry->d_name);
}

static void load_if_new(struct run *run, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    struct file_version version = {pool_raw(&run->strings, path), status.st_ino,
                                   (uint64_t)status.st_size};
    uint32_t known = run->known.files.count;
    struct cct_error error;
    if (table_add(&run->known.files.table, &version) != known ||
        symbol_reader_load(run, path, &error))
        return;
    /* A symbolizer may have just replaced it, and the new one has all that it had. */
    if (stat(path, &status) != 0 || status.st_ino == version.inode ||
        !symbol_reader_load(run, path, &error))
        run_warn(run, pool_format(&run->strings, "skipped the names in %s: %s", path, error.text));
}

/* Parts go by name and not by place, since a symbolizer may add a file between two looks. */
static void load_files(struct run *run, const char *directory, uint32_t part, uint32_t parts)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_file_of_names, alphasort);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (cct_hash_string(0, entries[i]->d_name) % parts == part &&
            snprintf(path, sizeof path, "%s/%s", directory, entries[i]->d_name) < PATH_MAX)
            load_if_new(run, path);
        free(entries[i]);
    }
    free(entries);
}

void stored_names_load_directory(struct run *run, const char *directory)
{
    load_files(run, directory, 0, 1);
}

/* A run may have been killed a moment ago, or have ended before a large binary was read. */
static void await_symbolizer(const char *directory)
{
    struct stat status;
    if (stat(directory, &status) != 0)
        return;
    struct symbolizer_address place = symbolizer_address_of(&status);
    int connection = symbolizer_send(
        &place, &(struct symbolizer_message){.request = {.kind = REQUEST_CATCH_UP}});
    if (connection >= 0)
        symbolizer_await(connection, cct_now_ns() + LONGEST_WAIT_NS);
}

static void await_and_load(struct run *run, const char *directory)
{
    await_symbolizer(directory);
    stored_names_load_directory(run, directory);
}

void stored_names_load_part(struct run *run, const char *directory, uint32_t part, uint32_t parts)
{
    char path[PATH_MAX];
    if (!realpath(directory, path))
        return;
    directory = pool_raw(&run->strings, path);
    table_add(&run->known.directories.table, &directory);
    await_symbolizer(directory);
    load_files(run, directory, part, parts);
}

static void load_beside(struct run *run, const char *profile)
{
    /* A link to a profile has its names beside the profile. */
    char *path = realpath(profile, NULL);
    if (!path)
        return;
    basename(path)[basename(path) == path + 1 ? 0 : -1] = '\0';
    const char *directory = pool_raw(&run->strings, path);
    free(path);
    uint32_t known = run->known.directories.count;
    if (table_add(&run->known.directories.table, &directory) == known)
        await_and_load(run, directory);
}

/* A process has its own binaries, and must not wait for the symbolizer. */
void stored_names_load(struct run *run, struct cct_place place)
{
    struct cct_error error;
    if (place.offset == 0 && !run->options.is_own)
        load_beside(run, place.path);
    if (place.offset == 0 || run->known.merged_file == pool_raw(&run->strings, place.path))
        return;
    run->known.merged_file = pool_raw(&run->strings, place.path);
    symbol_reader_load(run, place.path, &error);
}

void stored_names_refresh(struct run *run)
{
    bool has_grown = run->known.contexts_when_refreshed != run->contexts.count;
    run->known.contexts_when_refreshed = run->contexts.count;
    for (uint32_t i = 1; has_grown && i < run->known.directories.count; i++)
        await_and_load(run, run->known.directories.at[i].path);
}
