/* Finds a module's path and build id, and hands its file to the symbolizer. Uses no malloc. */
#include "lib/runtime/capture/module_record.h"

#include "cct/base/clock.h"
#include "cct/base/hash.h"
#include "cct/base/keep.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/os/mapped_file.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/output/unloading.h"
#include "lib/runtime/process/process.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_BUILD_ID = 64,
    LARGEST_COPY = 2 << 20,
};

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static void read_build_id(const struct dl_phdr_info *module, char hex[2 * MAX_BUILD_ID + 1])
{
    hex[0] = '\0';
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        size_t alignment = segment->p_align == 8 ? 8 : 4;
        for (size_t at = 0;
             segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) < segment->p_memsz;) {
            const ElfW(Nhdr) *note =
                (const ElfW(Nhdr) *)(module->dlpi_addr + segment->p_vaddr + at);
            size_t id_offset = round_up(sizeof *note + note->n_namesz, alignment);
            at += round_up(id_offset + note->n_descsz, alignment);
            if (at > round_up(segment->p_memsz, alignment) || note->n_type != NT_GNU_BUILD_ID ||
                note->n_namesz != sizeof "GNU" || memcmp(note + 1, "GNU", sizeof "GNU") != 0)
                continue;
            const unsigned char *id = (const unsigned char *)note + id_offset;
            for (size_t byte = 0; byte < note->n_descsz && byte < MAX_BUILD_ID; byte++)
                snprintf(hex + 2 * byte, 3, "%02x", id[byte]);
            return;
        }
    }
}

struct loaded {
    const struct dl_phdr_info *module;
    uintptr_t address;
    bool is_found;
    struct mapped_file file;
};

/* Reading the kernel's list takes a while, and most calls are for a module that is known. */
static const struct mapped_file *file_of(struct loaded *loaded)
{
    if (!loaded->is_found)
        mapped_file_find(&loaded->file, loaded->address);
    loaded->is_found = true;
    return &loaded->file;
}

/* The loader has no name for the program, and keeps a relative name or a descriptor's as given. */
static const char *path_of(struct loaded *loaded)
{
    const char *name = loaded->module->dlpi_name;
    bool is_lasting = name[0] == '/' && strncmp(name, "/proc/", strlen("/proc/")) != 0 &&
                      strncmp(name, "/dev/fd/", strlen("/dev/fd/")) != 0;
    return is_lasting || !file_of(loaded)->path ? name : file_of(loaded)->path;
}

static int64_t hash_of_code(const struct dl_phdr_info *module)
{
    uint64_t hash = 0;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
            hash = cct_hash_bytes(hash, (const void *)(module->dlpi_addr + segment->p_vaddr),
                                  segment->p_filesz);
    }
    return (int64_t)hash;
}

/* Temporary files may follow one another under one name, and must not be taken for one module. */
static void identify_without_build_id(struct cct_module *record, struct loaded *loaded)
{
    struct stat status;
    int fd = mapped_file_open(file_of(loaded), loaded->module, &status);
    if (fd >= 0) {
        record->file_size = (uint64_t)status.st_size;
        record->modified_ns = cct_timespec_ns(status.st_mtim);
        close(fd);
    } else if (file_of(loaded)->path) {
        record->file_size = file_of(loaded)->inode;
        record->modified_ns = hash_of_code(loaded->module);
    }
}

/* A plug-in may be unloaded and overwritten in place before the symbolizer has read it. */
static int open_for_symbolizer(struct loaded *loaded)
{
    struct stat status;
    int fd = mapped_file_open(file_of(loaded), loaded->module, &status);
    if (fd < 0)
        return file_of(loaded)->path ? mapped_file_recover(loaded->module) : -1;
    if (loader_is_permanent(loaded->module))
        return fd;
    int copy = status.st_size <= LARGEST_COPY ? mapped_file_copy(fd, (size_t)status.st_size) : -1;
    if (copy < 0) {
        unloading_watch(loaded->module);
        return fd;
    }
    close(fd);
    return copy;
}

static void hand_over(struct loaded *loaded, struct symbolizer_message *message)
{
    int fd = open_for_symbolizer(loaded);
    if (fd < 0)
        return;
    message->fds[message->fd_count++] = fd;
    symbolizer_hold(message);
    close(fd);
}

static uint32_t record_loaded(struct cct_writer *writer, struct loaded *loaded)
{
    char hex[2 * MAX_BUILD_ID + 1];
    read_build_id(loaded->module, hex);
    struct cct_text path = cct_writer_string(writer, path_of(loaded));
    struct cct_text build_id = cct_writer_string(writer, hex);
    if (!path.text || !build_id.text)
        return 0;
    struct cct_module record = {.path = path.id, .build_id = build_id.id};
    if (!build_id.id)
        identify_without_build_id(&record, loaded);
    if (process_writer() && !cct_writer_known(writer, CCT_MODULES, &record))
        hand_over(loaded,
                  &(struct symbolizer_message){.request = {.kind = REQUEST_HOLD,
                                                           .file_size = record.file_size,
                                                           .modified_ns = record.modified_ns},
                                               .build_id = build_id.text,
                                               .path = path.text});
    return cct_writer_intern(writer, CCT_MODULES, &record);
}

/* A child that was forked meanwhile would keep the descriptors. */
uint32_t module_record(struct cct_writer *writer, const struct dl_phdr_info *module,
                       uintptr_t address)
{
    struct loaded *loaded = cct_pages_alloc(sizeof *loaded);
    if (!loaded)
        return 0;
    DEFER_CANCELLATION;
    loaded->module = module;
    loaded->address = address;
    fork_gate_enter();
    uint32_t index = record_loaded(writer, loaded);
    fork_gate_leave();
    cct_pages_free(loaded, sizeof *loaded);
    return index < CCT_MODULE_LIMIT ? index : 0;
}
