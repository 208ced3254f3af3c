/* Puts the like bytes of records together, where they compress far better, and takes them apart. */
#ifndef CCT_PACKED_TRANSPOSE_H
#define CCT_PACKED_TRANSPOSE_H

#include <stddef.h>

/* `from` has `rows` rows of `columns` bytes, and `to` gets each column as a row. */
void cct_transpose(unsigned char *to, const unsigned char *from, size_t rows, size_t columns);

#endif
