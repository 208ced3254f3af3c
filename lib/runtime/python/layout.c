/* The offsets are the same in all patch releases. The tests compare them with CPython's headers. */
#include "lib/runtime/python/layout.h"

#define WITH_GIL .ob_type = 8, .ob_size = 16, .ob_sval = 32, .tp_dealloc = 48
#define WITHOUT_GIL .ob_type = 24, .ob_size = 32, .ob_sval = 48, .tp_dealloc = 64

/* clang-format off */
static const struct python_layout layouts[] = {
    {.minor = 9,
     .thread = {.frame = 24},
     .frame = {.previous = 24, .code = 32, .position = 104, .state = 116, .f_gen = 96},
     .code = {.firstlineno = 40, .filename = 104, .name = 112, .linetable = 120},
     .object = {WITH_GIL},
     .string = {.length = 16, .state = 32, .kind_shift = 2, .ascii_size = 48, .compact_size = 72}},
    {.minor = 10,
     .thread = {.frame = 24, .cframe = 48},
     .cframe = {.previous = 8},
     .frame = {.previous = 24, .code = 32, .position = 96, .state = 108, .f_gen = 88,
               .f_stackdepth = 80},
     .code = {.firstlineno = 40, .filename = 104, .name = 112, .linetable = 120, .co_code = 48},
     .object = {WITH_GIL},
     .string = {.length = 16, .state = 32, .kind_shift = 2, .ascii_size = 48, .compact_size = 72}},
    {.minor = 11,
     .thread = {.cframe = 56},
     .cframe = {.current_frame = 8, .previous = 16},
     .frame = {.previous = 48, .code = 32, .position = 56, .owner = 69},
     .code = {.firstlineno = 72, .filename = 112, .name = 128, .linetable = 136,
              .firsttraceable = 168, .code_adaptive = 184},
     .object = {WITH_GIL},
     .string = {.length = 16, .state = 32, .kind_shift = 2, .ascii_size = 48, .compact_size = 72}},
    {.minor = 12,
     .thread = {.cframe = 56},
     .cframe = {.current_frame = 0},
     .frame = {.previous = 8, .code = 0, .position = 56, .owner = 70},
     .code = {.firstlineno = 68, .filename = 112, .name = 128, .linetable = 136,
              .firsttraceable = 176, .code_adaptive = 192},
     .object = {WITH_GIL},
     .string = {.length = 16, .state = 32, .kind_shift = 2, .ascii_size = 40, .compact_size = 56}},
    {.minor = 13,
     .thread = {.frame = 72},
     .frame = {.previous = 8, .code = 0, .position = 56, .owner = 70},
     .code = {.firstlineno = 68, .filename = 112, .name = 128, .linetable = 136,
              .firsttraceable = 184, .code_adaptive = 200},
     .object = {WITH_GIL},
     .string = {.length = 16, .state = 32, .kind_shift = 2, .ascii_size = 40, .compact_size = 56}},
    {.minor = 13, .is_free_threaded = true,
     .thread = {.frame = 72},
     .frame = {.previous = 8, .code = 0, .position = 56, .owner = 70},
     .code = {.firstlineno = 84, .filename = 128, .name = 144, .linetable = 152,
              .firsttraceable = 200, .code_adaptive = 216},
     .object = {WITHOUT_GIL},
     .string = {.length = 32, .state = 48, .kind_shift = 2, .ascii_size = 56, .compact_size = 72}},
    {.minor = 14,
     .thread = {.frame = 72},
     .frame = {.previous = 8, .code = 0, .position = 56, .owner = 74},
     .code = {.firstlineno = 68, .filename = 112, .name = 128, .linetable = 136,
              .firsttraceable = 192, .code_adaptive = 208},
     .object = {WITH_GIL},
     .string = {.length = 16, .state = 32, .kind_shift = 2, .ascii_size = 40, .compact_size = 56}},
    {.minor = 14, .is_free_threaded = true,
     .thread = {.frame = 72},
     .frame = {.previous = 8, .code = 0, .position = 56, .owner = 78, .tlbc_index = 72},
     .code = {.firstlineno = 84, .filename = 128, .name = 144, .linetable = 152,
              .firsttraceable = 208, .code_adaptive = 232, .tlbc = 224, .tlbc_entries = 8},
     .object = {WITHOUT_GIL},
     .string = {.length = 32, .state = 48, .kind_shift = 8, .ascii_size = 56, .compact_size = 72}},
};
/* clang-format on */

const struct python_layout *python_layout_of(unsigned minor, bool is_free_threaded)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].minor == minor && layouts[i].is_free_threaded == is_free_threaded)
            return &layouts[i];
    }
    return NULL;
}
