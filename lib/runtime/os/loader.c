/* Queries of the loader's list, which stay safe around a fork. */
#include "lib/runtime/os/loader.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/os/own_threads.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MAX_DRIVERS = 8
};

/* A module is known by the address of its dynamic section. */
static const ElfW(Dyn) * _Atomic drivers[MAX_DRIVERS];
static _Atomic unsigned driver_count;
static const struct link_map *_Atomic last_startup_module;

/* A forked child has the loader's lock as it was, perhaps held by a thread that is not there. */
enum lock_state {
    LOCK_WORKS,
    LOCK_UNTRIED,
    LOCK_BEING_TRIED,
    LOCK_STUCK,
};

static _Atomic enum lock_state lock_state;

int loader_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    if (lock_state == LOCK_STUCK)
        return 0;
    fork_gate_enter();
    int result = dl_iterate_phdr(visit, data);
    fork_gate_leave();
    return result;
}

struct search {
    uintptr_t address;
    struct dl_phdr_info *found;
};

static int visit_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    const struct search *search = data;
    if (!elf_segment_at(module, search->address))
        return 0;
    *search->found = *module;
    return 1;
}

bool loader_find(uintptr_t address, struct dl_phdr_info *module)
{
    return loader_visit(visit_module, &(struct search){address, module}) != 0;
}

static int read_unload_count(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = module->dlpi_subs;
    return 1;
}

uint64_t loader_unload_count(void)
{
    uint64_t count = 0;
    loader_visit(read_unload_count, &count);
    return count;
}

/* glibc has it from 2.32. Linking to it would demand that release. */
static const char *is_single_threaded;
static _Atomic bool forks_alone;

static void note_threads(void)
{
    forks_alone = is_single_threaded && *is_single_threaded;
}

static void doubt_lock(void)
{
    if (!forks_alone)
        lock_state = LOCK_UNTRIED;
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    is_single_threaded = dlsym(RTLD_DEFAULT, "__libc_single_threaded");
    if (!is_single_threaded)
        dlerror();
    pthread_atfork(note_threads, NULL, doubt_lock);
}

/* Outside the fork gate, since it may never return. */
static void *try_lock(void *unused)
{
    dl_iterate_phdr(read_unload_count, &(uint64_t){0});
    lock_state = LOCK_WORKS;
    return unused;
}

static bool change_lock_state(enum lock_state from, enum lock_state to)
{
    return atomic_compare_exchange_strong(&lock_state, &from, to);
}

void loader_try_lock(void)
{
    if (change_lock_state(LOCK_UNTRIED, LOCK_BEING_TRIED) &&
        !thread_start_detached(NULL, try_lock, NULL))
        lock_state = LOCK_WORKS;
    WAIT_WHILE(lock_state == LOCK_BEING_TRIED, THREAD_WAIT_NS);
    if (change_lock_state(LOCK_BEING_TRIED, LOCK_STUCK))
        warn_line("call paths are partial in this child: it was forked while another thread held "
                  "the loader's lock");
}

bool loader_is_safe(void)
{
    return lock_state == LOCK_WORKS;
}

bool loader_is_stuck(void)
{
    return lock_state == LOCK_STUCK;
}

void loader_adopt_library(void *handle)
{
    struct link_map *map;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        return;
    unsigned index = driver_count++;
    if (index < MAX_DRIVERS)
        drivers[index] = map->l_ld;
}

void loader_adopt_driver(const char *name)
{
    loader_adopt_library(dlopen(name, RTLD_LAZY | RTLD_NOLOAD));
}

bool loader_is_driver(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *dynamic = elf_dynamic_section(module);
    for (int i = 0; dynamic && i < MAX_DRIVERS; i++) {
        if (drivers[i] == dynamic)
            return true;
    }
    return false;
}

static const char *dynamic_string(const struct link_map *map, uintptr_t offset)
{
    return (const char *)elf_dynamic_table(map->l_ld, map->l_addr, DT_STRTAB) + offset;
}

static bool answers_to(const struct link_map *map, const char *name)
{
    uintptr_t soname = elf_dynamic_value(map->l_ld, DT_SONAME);
    return strcmp(basename(map->l_name), basename(name)) == 0 ||
           (soname && strcmp(dynamic_string(map, soname), name) == 0);
}

/* The later of `last` and the first module that answers to `name`. */
static const struct link_map *extend(const struct link_map *last, const char *name)
{
    bool past_last = false;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (answers_to(map, name))
            return past_last ? map : last;
        past_last |= map == last;
    }
    return last;
}

/*
 * The modules loaded at start-up come first in the loader's list: they are its shortest prefix
 * that holds every library needed by its members. This is a callback only to hold the lock.
 */
static int find_last_startup_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    const struct link_map *last = _r_debug.r_map;
    for (const struct link_map *map = last; map; map = map == last ? NULL : map->l_next) {
        for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_NEEDED)
                last = extend(last, dynamic_string(map, entry->d_un.d_val));
        }
    }
    last_startup_module = last;
    return 1;
}

bool loader_is_permanent(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *dynamic = elf_dynamic_section(module);
    if (!last_startup_module)
        loader_visit(find_last_startup_module, NULL);
    for (const struct link_map *map = last_startup_module; map; map = map->l_prev) {
        if (map->l_ld == dynamic)
            return true;
    }
    return loader_is_driver(module) || (elf_dynamic_value(dynamic, DT_FLAGS_1) & DF_1_NODELETE);
}
