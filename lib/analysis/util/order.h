/* Puts indexes in the order of their values, as every list that is shown has them. */
#ifndef ANALYSIS_UTIL_ORDER_H
#define ANALYSIS_UTIL_ORDER_H

#include <stdint.h>

/* By falling `values`, then by falling `ties` unless that is NULL, then by rising index. */
void sort_by_values(uint32_t *indexes, uint32_t count, const int64_t *values, const int64_t *ties);

/* The indexes from 1 below `count`, sorted so unless `values` is NULL. The caller frees them. */
uint32_t *order_by_values(uint32_t count, const int64_t *values, const int64_t *ties);

#endif
