/* Knows the code that enters work by its addresses. */
#include "lib/runtime/capture/work_entry.h"

#include "lib/runtime/capture/handover.h"
#include "lib/runtime/process/process_local.h"

#include <stdatomic.h>

enum {
    /* Python's wheels each bring their own. */
    MAX_RUNTIMES = 8
};

/* It is empty while its size is 0, so that is stored last. */
struct code {
    _Atomic uintptr_t start;
    _Atomic size_t size;
};

static struct runtime {
    atomic_bool is_taken;
    struct code module;
    /* The functions that the program calls before it runs a region, or a task, by itself. */
    struct code own_region;
    struct code own_task;
} runtimes[MAX_RUNTIMES];

/* The later places have never been taken. */
static _Atomic unsigned places_used;

static struct code helper;

_Thread_local unsigned work_entry_depth;

SECTION_BOUNDS(work_entry);

__attribute__((section("work_entry"), noinline)) void
work_entry_call(cct_frame creator, void (*body)(void *), void *data)
{
    cct_frame outer = this_handover.frame;
    this_handover.frame = creator;
    work_entry_depth++;
    body(data);
    work_entry_depth--;
    this_handover.frame = outer;
}

static bool holds(const struct code *code, uintptr_t address)
{
    size_t size = code->size;
    return address - code->start < size;
}

static void set_module(struct code *code, const struct dl_phdr_info *module)
{
    uintptr_t end = 0;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type == PT_LOAD)
            end = module->dlpi_phdr[i].p_vaddr + module->dlpi_phdr[i].p_memsz;
    }
    uintptr_t start = elf_segment(module, PT_LOAD)->p_vaddr;
    code->start = module->dlpi_addr + start;
    code->size = end - start;
}

static void set_function(struct code *code, const struct dl_phdr_info *module, const char *name)
{
    const ElfW(Sym) *symbol = elf_export(module, name);
    code->start = symbol ? module->dlpi_addr + symbol->st_value : 0;
    code->size = symbol ? symbol->st_size : 0;
}

bool work_entry_add_runtime(const struct dl_phdr_info *runtime)
{
    for (struct runtime *place = runtimes; place < runtimes + MAX_RUNTIMES; place++) {
        if (atomic_exchange(&place->is_taken, true))
            continue;
        unsigned needed = (unsigned)(place - runtimes) + 1;
        for (unsigned used = places_used;
             used < needed && !atomic_compare_exchange_weak(&places_used, &used, needed);)
            continue;
        set_function(&place->own_region, runtime, "__kmpc_serialized_parallel");
        set_function(&place->own_task, runtime, "__kmpc_omp_task_begin_if0");
        set_module(&place->module, runtime);
        return true;
    }
    return false;
}

static inline struct runtime *runtime_at(uintptr_t address)
{
    for (struct runtime *runtime = runtimes; runtime < runtimes + places_used; runtime++) {
        if (holds(&runtime->module, address))
            return runtime;
    }
    return NULL;
}

void work_entry_remove_runtime(uintptr_t address)
{
    struct runtime *runtime = runtime_at(address);
    if (runtime) {
        runtime->module.size = 0;
        runtime->is_taken = false;
    }
}

void work_entry_add_helper(const struct dl_phdr_info *library)
{
    set_module(&helper, library);
}

/* How many of the innermost frames are a runtime's. */
static uint32_t depth_in_runtime(const struct stack *stack)
{
    uint32_t depth = 0;
    while (depth < stack->depth && runtime_at(stack->sites[depth].pc))
        depth++;
    return depth;
}

static bool enters_work(const struct stack *stack, uint32_t index)
{
    uintptr_t pc = stack->sites[index].pc;
    if (pc - (uintptr_t)__start_work_entry < SECTION_SIZE(work_entry))
        return true;
    uintptr_t callee = index ? stack->sites[index - 1].pc : pc;
    return runtime_at(pc) && !runtime_at(callee) && !holds(&helper, callee);
}

bool work_entry_cut(struct stack *stack, uintptr_t exit_frame)
{
    uint32_t inside = exit_frame ? depth_in_runtime(stack) : 0;
    for (uint32_t i = 0; i < stack->depth; i++) {
        struct site *site = &stack->sites[i];
        bool holds_exit =
            i < inside && i + 1 < stack->depth && site->sp <= exit_frame && exit_frame < site[1].sp;
        if (!holds_exit && !enters_work(stack, i))
            continue;
        site->rule = (struct frame_rule){.base = FRAME_OUTERMOST};
        site->role = SITE_OWN;
        stack->depth = i + 1;
        return true;
    }
    return false;
}

bool work_entry_hide_runtime(struct stack *stack)
{
    uint32_t inside = depth_in_runtime(stack);
    for (uint32_t i = 0; i < inside; i++)
        stack->sites[i].role = SITE_OWN;
    uintptr_t called = inside ? stack->sites[inside - 1].pc : 0;
    const struct runtime *runtime = runtime_at(called);
    return !runtime || !(holds(&runtime->own_region, called) || holds(&runtime->own_task, called));
}
