/* The three-way comparison that qsort and bsearch ask for. */
#ifndef CCT_BASE_COMPARE_H
#define CCT_BASE_COMPARE_H

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
