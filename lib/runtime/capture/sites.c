/* Works out an address's module, offset, role and frame rule, once for each thread. */
#include "lib/runtime/capture/sites.h"

#include "cct/base/hash.h"
#include "lib/runtime/capture/machine_code.h"
#include "lib/runtime/capture/module_record.h"
#include "lib/runtime/capture/python_sites.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/output/perf_map.h"
#include "lib/runtime/output/unloading.h"
#include "lib/runtime/python/interpreter.h"
#include "lib/runtime/python/packages.h"

#include <string.h>
#include <sys/auxv.h>

enum {
    /* _start makes its one call within this many bytes of the entry point. */
    ENTRY_CODE_SIZE = 64,
    GENERATED_TAG = 1,
    FIRST_MODULE_TAG,
};

struct known_module {
    struct known_module *next;
    const ElfW(Phdr) * segments;
    struct unwind_table unwind_table;
    uint32_t index;
    enum site_role role;
    bool starts_stacks;
};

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

/* A plug-in may be built again under its old name. Its notes hold its build id. */
static uint32_t tag_of(const struct dl_phdr_info *module)
{
    uint64_t hash = cct_hash_string(module->dlpi_addr, module->dlpi_name);
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        hash = segment->p_type == PT_NOTE && elf_segment_at(module, start)
                   ? cct_hash_bytes(hash, (const void *)start, segment->p_filesz)
                   : cct_hash_word(hash, segment->p_memsz);
    }
    return FIRST_MODULE_TAG + (uint32_t)(hash % (CCT_MODULE_LIMIT - FIRST_MODULE_TAG));
}

static void expect_unload(struct sites *sites, const struct dl_phdr_info *module)
{
    if (!sites->may_go_stale) {
        sites->may_go_stale = true;
        sites->mark = unloading_mark();
        sites->unloads = loader_unload_count();
    }
    /* A capture without a writer uses no mark, and is spared the search. */
    sites->may_miss_unload |= !sites->writer || !unloading_will_see(module);
    if (sites->may_miss_unload)
        sites->mark = NO_UNLOADING_MARK;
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
    if (!loader_is_permanent(loaded))
        expect_unload(sites, loaded);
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
    if (address - getauxval(AT_ENTRY) < ENTRY_CODE_SIZE)
        return SITE_STARTUP;
    if (python_owns(loaded, address))
        return python_is_eval(&module->unwind_table, address) ? SITE_EVAL : SITE_INTERPRETER;
    return module->role;
}

static enum site_code code_at(const struct known_module *module, const struct dl_phdr_info *loaded,
                              const struct site *site, struct probe *probe)
{
    const ElfW(Phdr) *segment = elf_segment_at(loaded, site->pc);
    if (!HAVE_FAST_UNWINDER || site->rule.base == FRAME_OUTERMOST || site->role > SITE_DRIVER ||
        !segment || !(segment->p_flags & PF_X) || site->rule.base == FRAME_SIGNAL)
        return CODE_ORDINARY;
    if (!code_follows_call(probe, site->pc))
        return CODE_PLANTED;
    return eh_frame_find(&module->unwind_table, site->pc - 1, &(struct frame_program){0})
               ? CODE_ORDINARY
               : CODE_WITHOUT_TABLE;
}

static struct site describe_in_module(const struct known_module *module,
                                      const struct dl_phdr_info *loaded, uintptr_t pc,
                                      uintptr_t address)
{
    struct probe probe = {0};
    struct site site = {.pc = pc,
                        .frame = cct_make_frame(module->index, address - loaded->dlpi_addr),
                        .rule = {.base = FRAME_OUTERMOST},
                        .role = SITE_STARTUP};
    if (module->starts_stacks || code_ends_fiber(&probe, pc))
        return site;
    site.rule = frame_rule_at(&module->unwind_table, address);
    if (site.rule.base == FRAME_UNUSUAL && address == pc)
        site.rule = code_stub_rule(&probe, pc);
    /* No call precedes that address, so it is the frame's own. */
    if (code_returns_from_signal(&probe, pc)) {
        site.rule = (struct frame_rule){.base = FRAME_SIGNAL};
        site.frame = cct_make_frame(module->index, pc - loaded->dlpi_addr);
    }
    site.role = role_at(module, loaded, address);
    site.code = code_at(module, loaded, &site, &probe);
    return site;
}

/* Generated code, an emulator's way back from a signal handler, or rubbish. */
static struct site describe_outside_modules(uintptr_t pc, uintptr_t address)
{
    struct site site = {.pc = pc,
                        .frame = cct_make_frame(CCT_NO_MODULE, address),
                        .rule = python_trampoline_rule(pc)};
    if (site.rule.base != FRAME_UNUSUAL) {
        site.role = SITE_INTERPRETER;
    } else if (code_returns_from_signal(&(struct probe){0}, pc)) {
        site.rule.base = FRAME_SIGNAL;
        site.role = SITE_OWN;
    } else {
        site.code = CODE_UNKNOWN;
    }
    return site;
}

static bool describe_new(struct sites *sites, uintptr_t pc, uintptr_t address, struct site *site)
{
    struct dl_phdr_info loaded;
    if (!loader_find(address, &loaded)) {
        /* Not cached, since a module may be loaded there later. */
        *site = describe_outside_modules(pc, address);
        return true;
    }
    const struct known_module *module = find_module(sites, &loaded, address);
    if (!module)
        return false;
    *site = describe_in_module(module, &loaded, pc, address);
    if (!sites->writer)
        site->frame =
            cct_make_frame(module->index, cct_frame_offset(site->frame) + loaded.dlpi_addr);
    return site_table_add(&sites->known, site, address);
}

bool sites_describe(struct sites *sites, uintptr_t pc, bool exact, struct site *site)
{
    /* A return address may belong to the next line or function; the byte before it is the call's.
     */
    uintptr_t address = exact ? pc : pc - 1;
    const struct site *known = site_table_find(&sites->known, pc, address);
    if (!known)
        return describe_new(sites, pc, address, site);
    *site = *known;
    return true;
}

cct_frame sites_generated_frame(struct sites *sites, uintptr_t address)
{
    if (!sites->writer)
        return cct_make_frame(GENERATED_TAG, address);
    if (!sites->generated_module)
        sites->generated_module = perf_map_module(sites->writer);
    perf_map_watch(address);
    return sites->generated_module ? cct_make_frame(sites->generated_module, address) : 0;
}

cct_frame sites_frame_at(struct sites *sites, uintptr_t address)
{
    struct site site;
    return sites_describe(sites, address, true, &site) ? site.frame : 0;
}

cct_frame sites_store(struct sites *sites, cct_frame tagged)
{
    uintptr_t address = cct_frame_offset(tagged);
    if (cct_frame_module(tagged) == GENERATED_TAG)
        return sites_generated_frame(sites, address);
    struct dl_phdr_info loaded;
    uint32_t tag = loader_find(address, &loaded) ? tag_of(&loaded) : CCT_NO_MODULE;
    return cct_frame_module(tagged) == tag ? sites_frame_at(sites, address) : 0;
}

void sites_clear(struct sites *sites)
{
    site_table_free(&sites->known);
    cct_arena_free(&sites->arena);
    code_map_free(&sites->code);
    cct_map_free(&sites->with_frame_pointer);
    *sites = (struct sites){.writer = sites->writer};
}
