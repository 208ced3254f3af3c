/* A thread's cache of what is known about each code address that it has met on its stack. */
#ifndef RUNTIME_CAPTURE_SITES_H
#define RUNTIME_CAPTURE_SITES_H

#include "cct/write/writer.h"
#include "lib/runtime/capture/code_map.h"
#include "lib/runtime/capture/site_table.h"
#include "lib/runtime/capture/thread_stack.h"

/*
 * Without a writer there are no modules to number. A frame then has its whole address as offset,
 * and in place of the module a tag, which tells most modules that were ever loaded there apart.
 */
struct sites {
    struct cct_writer *writer;
    struct site_table known;
    struct cct_arena arena;
    struct known_module *modules;
    /* Set while a module that can be unloaded is cached, and then `unloads` is worth checking. */
    bool may_go_stale;
    uint64_t unloads;
    /* From unloading_mark, before `unloads` was last found to be right. */
    uint64_t mark;
    /* One of those modules can go without a mark's telling. */
    bool may_miss_unload;
    /* The rest is for frames without unwind tables. */
    struct code_map code;
    /* The return addresses at which a function was found to have a frame pointer. */
    struct cct_map with_frame_pointer;
    struct thread_stack thread_stack;
    uint32_t generated_module;
};

/* `exact` says that `pc` is where the frame was interrupted. False when out of memory or disk. */
bool sites_describe(struct sites *sites, uintptr_t pc, bool exact, struct site *site);

/* The frame of an exact address, and that of one in generated code. 0 when out of memory or disk.
 */
cct_frame sites_frame_at(struct sites *sites, uintptr_t address);
cct_frame sites_generated_frame(struct sites *sites, uintptr_t address);

/* The profile's frame for one that was described without a writer. Also 0 if its code has gone. */
cct_frame sites_store(struct sites *sites, cct_frame tagged);

void sites_clear(struct sites *sites);

#endif
