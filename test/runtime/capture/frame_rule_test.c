/* Our reading of unwind tables, against libdw's, over the code of real libraries. */
#include "test/unit/suites.h"

#include "lib/runtime/capture/frame_rule.h"
#include "lib/runtime/os/loader.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>

static struct dl_phdr_info load(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY);
    struct link_map *map = NULL;
    struct dl_phdr_info module;
    ck_assert(library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0);
    ck_assert(loader_find((uintptr_t)map->l_ld, &module));
    return module;
}

static struct unwind_table table_of(const struct dl_phdr_info *module)
{
    uintptr_t header = module->dlpi_addr + elf_segment(module, PT_GNU_EH_FRAME)->p_vaddr;
    const ElfW(Phdr) *segment = elf_segment_at(module, header);
    const uint8_t *start = (const uint8_t *)(module->dlpi_addr + segment->p_vaddr);
    return (struct unwind_table){(const uint8_t *)header, start, start + segment->p_memsz};
}

/* 0 if the register keeps its value, its offset if it is saved below the CFA, and otherwise 1. */
static int64_t saved_at(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return 1;
    if (count == 0)
        return ops ? 1 : 0;
    bool plain =
        count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst;
    return plain ? (int64_t)ops[1].number : 1;
}

static bool agrees(struct frame_rule rule, Dwarf_Frame *frame)
{
    Dwarf_Op *cfa;
    size_t count;
    if (!frame || dwarf_frame_cfa(frame, &cfa, &count) != 0)
        return false;
    if (rule.base == FRAME_OUTERMOST)
        return saved_at(frame, REGISTER_RETURN) == 1;
    if (rule.base == FRAME_REALIGNED)
        return count == 2 && cfa[0].atom == DW_OP_breg6 &&
               (int64_t)cfa[0].number == rule.cfa_offset;
    return count == 1 && cfa->atom == DW_OP_bregx &&
           cfa->number == (rule.base == FRAME_FROM_SP ? REGISTER_SP : REGISTER_FP) &&
           (int64_t)cfa->number2 == rule.cfa_offset &&
           saved_at(frame, REGISTER_FP) == rule.fp_offset &&
           saved_at(frame, REGISTER_RETURN) == rule.return_offset;
}

START_TEST(rules_equal_those_of_libdw)
{
    const char *const names[] = {"libc.so.6", "libm.so.6", "libdw.so.1"};
    struct dl_phdr_info module = load(names[_i]);
    struct unwind_table table = table_of(&module);
    elf_version(EV_CURRENT);
    Dwarf_CFI *cfi =
        dwarf_getcfi_elf(elf_begin(open(module.dlpi_name, O_RDONLY), ELF_C_READ, NULL));
    ck_assert_ptr_nonnull(cfi);
    size_t covered = 0;
    size_t understood = 0;
    for (uintptr_t offset = 0; module.dlpi_addr + offset < (uintptr_t)table.header; offset += 13) {
        Dwarf_Frame *frame = NULL;
        covered += dwarf_cfi_addrframe(cfi, offset, &frame) == 0;
        struct frame_rule rule = frame_rule_at(&table, module.dlpi_addr + offset);
        understood += rule.base != FRAME_UNUSUAL;
        if (rule.base != FRAME_UNUSUAL && !agrees(rule, frame))
            ck_abort_msg("%s+%#zx differs", names[_i], (size_t)offset);
        free(frame);
    }
    ck_assert_uint_gt(covered, 10000);
    ck_assert_uint_gt(understood, covered * 95 / 100);
}
END_TEST

/* The copy ends at a page that cannot be read, so a read past the table is a crash. */
START_TEST(damaged_tables_are_read_within_their_bounds)
{
    struct dl_phdr_info module = load("libm.so.6");
    struct unwind_table real = table_of(&module);
    size_t size = (size_t)(real.end - real.header);
    size_t room = (size / 65536 + 1) * 65536;
    uint8_t *pages = cct_pages_alloc(room + 65536);
    cct_pages_free(pages + room, 65536);
    uint8_t *copy = memcpy(pages + room - size, real.header, size);
    struct unwind_table table = {copy, copy, copy + size};
    uintptr_t code_size = (uintptr_t)real.header - module.dlpi_addr;
    uint64_t seed = 3;
    int understood = 0;
    for (int trial = 0; trial < 200000; trial++) {
        if (trial % 20 == 0)
            copy[12 + random_below(&seed, (uint32_t)size - 12)] = (uint8_t)random_next(&seed);
        uintptr_t address = (uintptr_t)copy - random_below(&seed, (uint32_t)code_size);
        understood += frame_rule_at(&table, address).base != FRAME_UNUSUAL;
    }
    ck_assert_int_gt(understood, 1000);
}
END_TEST

/* Other architectures have no rules to test. */
void add_frame_rule_tests(TCase *tests)
{
    if (!HAVE_FAST_UNWINDER)
        return;
    tcase_add_loop_test(tests, rules_equal_those_of_libdw, 0, 3);
    tcase_add_test(tests, damaged_tables_are_read_within_their_bounds);
}
