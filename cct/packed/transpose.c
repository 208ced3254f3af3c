/* Works on squares of eight words, since moving single bytes takes longer than zstd does. */
#include "cct/packed/transpose.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
    SIDE = sizeof(uint64_t)
};

/* Exchanges the quarters that lie off the diagonal, in each square of twice `half` bytes. */
static inline void exchange(uint64_t words[SIDE], unsigned half, uint64_t lower_halves)
{
#pragma GCC unroll 8
    for (unsigned i = 0; i < SIDE; i++) {
        if (i & half)
            continue;
        uint64_t difference = (words[i] >> 8 * half ^ words[i + half]) & lower_halves;
        words[i] ^= difference << 8 * half;
        words[i + half] ^= difference;
    }
}

static void transpose_square(unsigned char *to, const unsigned char *from, size_t rows,
                             size_t columns)
{
    uint64_t words[SIDE];
#pragma GCC unroll 8
    for (size_t i = 0; i < SIDE; i++) {
        memcpy(&words[i], from + i * columns, SIDE);
        words[i] = le64toh(words[i]);
    }
    exchange(words, 4, UINT64_C(0x00000000FFFFFFFF));
    exchange(words, 2, UINT64_C(0x0000FFFF0000FFFF));
    exchange(words, 1, UINT64_C(0x00FF00FF00FF00FF));
#pragma GCC unroll 8
    for (size_t i = 0; i < SIDE; i++) {
        uint64_t word = htole64(words[i]);
        memcpy(to + i * rows, &word, SIDE);
    }
}

void cct_transpose(unsigned char *to, const unsigned char *from, size_t rows, size_t columns)
{
    if (rows == 1 || columns == 1) {
        memcpy(to, from, rows * columns);
        return;
    }
    size_t square_rows = rows - rows % SIDE;
    size_t square_columns = columns - columns % SIDE;
    for (size_t row = 0; row < square_rows; row += SIDE) {
        for (size_t column = 0; column < square_columns; column += SIDE)
            transpose_square(to + column * rows + row, from + row * columns + column, rows,
                             columns);
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = row < square_rows ? square_columns : 0; column < columns; column++)
            to[column * rows + row] = from[row * columns + column];
    }
}
