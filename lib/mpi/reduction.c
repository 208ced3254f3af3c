/* What travels is in the file format, and so is checked and added as a merged file's parts are. */
#include "lib/mpi/reduction.h"

#include "cct/base/file.h"
#include "lib/analysis/merge/merge_sums.h"
#include "lib/analysis/symbols/symbol_reader.h"
#include "lib/analysis/symbols/symbol_writer.h"
#include "lib/export/merged/sums.h"
#include "lib/mpi/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void send_and_free(int to, struct packer *packer)
{
    channel_need(!packer->failed);
    channel_send(to, packer->bytes, packer->size);
    packer_free(packer);
}

static void send_sums(int to, struct run *run)
{
    struct packer packer = {0};
    sums_pack(&packer, run);
    send_and_free(to, &packer);
}

/* The files that merged inputs had to skip go with their names, as they came. */
static void send_names(int to, struct run *run)
{
    struct symbol_writer writer;
    struct cct_profile names;
    struct packer packer = {0};
    channel_need(symbol_writer_init(&writer));
    for (uint32_t i = 1; i < run->stored_skips.count; i++)
        draft_add_property(&writer.draft, SKIPPED_PROPERTY, run->stored_skips.at[i].text);
    channel_need(symbol_writer_fill(&writer, run, &names));
    packer_begin(&packer, &names);
    packer_add_tables(&packer, &names);
    symbol_writer_free(&writer);
    send_and_free(to, &packer);
}

typedef bool loader(struct run *run, const char *path, struct cct_error *error);

static bool load_sums(struct run *run, const char *path, struct cct_error *error)
{
    return merge_sums_at(run, (struct cct_place){path, 0}, error);
}

static bool receive_into(struct run *run, int from, loader *load, struct cct_error *error)
{
    struct parcel parcel = channel_receive(from);
    int fd = memfd_create("gpucct", MFD_CLOEXEC);
    int failure = fd < 0 ? errno : cct_file_write(fd, parcel.bytes, parcel.size, 0);
    struct cct_fd_path path = cct_fd_path_of(fd);
    struct cct_error cause;
    free(parcel.bytes);
    bool loaded =
        failure ? cct_fail(&cause, "%s", strerror(failure)) : load(run, path.text, &cause);
    if (fd >= 0)
        close(fd);
    return loaded || cct_fail(error, "cannot add what rank %d has read: %s", from, cause.text);
}

/* Each rank adds those right after its own, so the sums keep the order of the files. */
bool reduction_run(struct merging *merging, struct cct_error *error)
{
    int rank = channel_rank();
    int step = 1;
    bool whole = true;
    for (; step < channel_ranks() && !(rank & step); step *= 2) {
        if (rank + step >= channel_ranks())
            continue;
        whole &= receive_into(merging->run, rank + step, symbol_reader_load, error);
        whole &= receive_into(merging->run, rank + step, load_sums, error);
        whole &= receive_into(&merging->sums, rank + step, load_sums, error);
    }
    if (rank != ROOT) {
        send_names(rank - step, merging->run);
        send_sums(rank - step, merging->run);
        send_sums(rank - step, &merging->sums);
    }
    return whole;
}
