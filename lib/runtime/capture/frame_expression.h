/* Works out the DWARF expressions that compilers use for frames: a register plus a constant. */
#ifndef RUNTIME_CAPTURE_FRAME_EXPRESSION_H
#define RUNTIME_CAPTURE_FRAME_EXPRESSION_H

#include "lib/runtime/capture/byte_reader.h"

struct frame_expression {
    /* False for any other expression. */
    bool is_known;
    /* The value is the word at that sum. */
    bool is_dereferenced;
    uint64_t base_register;
    uint64_t offset;
};

/* Reads the expression's length, and then the expression. */
struct frame_expression frame_expression_read(struct byte_reader *reader);

#endif
