/* Works out an address's module, offset, role and frame rule, once for each thread. */
#include "lib/runtime/capture/sites.h"

#include "cct/base/hash.h"
#include "lib/runtime/capture/module_record.h"
#include "lib/runtime/capture/python_sites.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/python/interpreter.h"
#include "lib/runtime/python/packages.h"

#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum {
    /* _start makes its one call within this many bytes of the entry point. */
    ENTRY_CODE_SIZE = 64
};

struct known_module {
    struct known_module *next;
    const ElfW(Phdr) * segments;
    struct unwind_table unwind_table;
    uint32_t index;
    enum site_role role;
    bool starts_stacks;
};

#if HAVE_FAST_UNWINDER
static void never_run(void)
{
}

/* glibc gives a makecontext stack a false return address, which no unwind table covers. */
static bool ends_context_stack(uintptr_t pc)
{
    static _Atomic uintptr_t false_return;
    if (!false_return) {
        uintptr_t stack[32] = {0};
        ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
        makecontext(&context, never_run, 0);
        false_return = *(const uintptr_t *)context.uc_mcontext.gregs[REG_RSP];
    }
    return pc == false_return;
}
#else
static bool ends_context_stack(uintptr_t pc)
{
    (void)pc;
    return false;
}
#endif

static enum site_role role_of(const struct dl_phdr_info *module)
{
    /* The sanitizers start each thread through a function of their own. */
    static const char *const startup_names[] = {"libc.so.",    "libpthread.so.", "ld-linux",
                                                "ld64.so.",    "libasan.so",     "libtsan.so",
                                                "libclang_rt."};
    for (size_t i = 0; i < sizeof startup_names / sizeof *startup_names; i++) {
        if (strncmp(basename(module->dlpi_name), startup_names[i], strlen(startup_names[i])) == 0)
            return SITE_STARTUP;
    }
    if (module->dlpi_name[0] && elf_segment_at(module, (uintptr_t)role_of))
        return SITE_OWN;
    return loader_is_driver(module) ? SITE_DRIVER : SITE_PROGRAM;
}

static struct unwind_table unwind_table_of(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *index = elf_segment(module, PT_GNU_EH_FRAME);
    uintptr_t header = index ? module->dlpi_addr + index->p_vaddr : 0;
    const ElfW(Phdr) *segment = index ? elf_segment_at(module, header) : NULL;
    if (!segment)
        return (struct unwind_table){0};
    const uint8_t *start = (const uint8_t *)(module->dlpi_addr + segment->p_vaddr);
    return (struct unwind_table){(const uint8_t *)header, start, start + segment->p_memsz};
}

static uint32_t tag_of(const struct dl_phdr_info *module)
{
    return 1 + (uint32_t)(cct_hash_string(module->dlpi_addr, module->dlpi_name) %
                          (CCT_MODULE_LIMIT - 1));
}

bool sites_is_still_loaded(cct_frame frame)
{
    struct dl_phdr_info loaded;
    bool is_in_module = loader_find(cct_frame_offset(frame), &loaded);
    return cct_frame_module(frame) == (is_in_module ? tag_of(&loaded) : CCT_NO_MODULE);
}

static struct known_module *add_module(struct sites *sites, const struct dl_phdr_info *loaded,
                                       uintptr_t address)
{
    uint32_t index = sites->writer ? module_record(sites->writer, loaded, address) : tag_of(loaded);

    struct known_module *module = index ? cct_arena_alloc(&sites->arena, sizeof *module) : NULL;
    if (!module)
        return NULL;
    *module =
        (struct known_module){sites->modules, loaded->dlpi_phdr, unwind_table_of(loaded),
                              index,          role_of(loaded),   python_starts_stacks(loaded)};
    sites->modules = module;
    if (python.layout && sites->writer)
        packages_note(sites->writer, loaded->dlpi_name);
    if (!sites->may_go_stale && !loader_is_permanent(loaded)) {
        sites->may_go_stale = true;
        sites->unloads = loaded->dlpi_subs;
    }
    return module;
}

static struct known_module *find_module(struct sites *sites, const struct dl_phdr_info *loaded,
                                        uintptr_t address)
{
    for (struct known_module *module = sites->modules; module; module = module->next) {
        if (module->segments == loaded->dlpi_phdr)
            return module;
    }
    return add_module(sites, loaded, address);
}

static enum site_role role_at(const struct known_module *module, const struct dl_phdr_info *loaded,
                              uintptr_t address)
{
    if (address - getauxval(AT_ENTRY) < ENTRY_CODE_SIZE || module->starts_stacks)
        return SITE_STARTUP;
    if (python_owns(loaded, address))
        return python_is_eval(&module->unwind_table, address) ? SITE_EVAL : SITE_INTERPRETER;
    return module->role;
}

static bool describe_new(struct sites *sites, uintptr_t pc, uintptr_t address, struct site *site)
{
    struct dl_phdr_info loaded;
    if (!loader_find(address, &loaded)) {
        /* Generated code, or rubbish. Not cached, since a module may be loaded there later. */
        struct frame_rule rule = python_trampoline_rule(pc);
        *site = (struct site){.pc = pc,
                              .frame = cct_make_frame(CCT_NO_MODULE, address),
                              .rule = rule,
                              .role = rule.base == FRAME_UNUSUAL ? SITE_PROGRAM : SITE_INTERPRETER};
        return true;
    }
    const struct known_module *module = find_module(sites, &loaded, address);
    struct site *kept = module ? cct_arena_alloc(&sites->arena, sizeof *kept) : NULL;
    if (!kept)
        return false;
    *kept = (struct site){
        .pc = pc,
        .frame = cct_make_frame(module->index, address - (sites->writer ? loaded.dlpi_addr : 0)),
        .rule = ends_context_stack(pc) || module->starts_stacks
                    ? (struct frame_rule){.base = FRAME_OUTERMOST}
                    : frame_rule_at(&module->unwind_table, address),
        .role = role_at(module, &loaded, address),
    };
    *site = *kept;
    return cct_map_put(&sites->by_address, pc, address,
                       (struct cct_map_value){.id = 1, .pointer = kept});
}

bool sites_describe(struct sites *sites, uintptr_t pc, bool exact, struct site *site)
{
    /* A return address may belong to the next line or function; the byte before it is the call's.
     */
    uintptr_t address = exact ? pc : pc - 1;
    const struct cct_map_value *known = cct_map_find(&sites->by_address, pc, address);
    if (!known)
        return describe_new(sites, pc, address, site);
    *site = *(const struct site *)known->pointer;
    return true;
}

void sites_clear(struct sites *sites)
{
    cct_map_free(&sites->by_address);
    cct_arena_free(&sites->arena);
    *sites = (struct sites){.writer = sites->writer};
}
