/* Hints for the code that runs at every launch. */
#ifndef CCT_BASE_HOT_H
#define CCT_BASE_HOT_H

/* A launch passes through a dozen small functions, and calling them was a third of its cost. */
#define HOT __attribute__((always_inline)) static inline

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#endif
