/* The causes of idle time in words, the same for the summary, the view, advice and the page. */
#ifndef ANALYSIS_VIEWS_IDLE_WORDS_H
#define ANALYSIS_VIEWS_IDLE_WORDS_H

#include "lib/analysis/views/idle.h"

/* As in "in step, between solver.c:143 and solver.c:150". */
const char *idle_place(struct string_pool *strings, const struct idle_cause *cause);

/* "host late", "queued", as in "62% host late", or "no call known". */
const char *idle_verdict(struct string_pool *strings, const struct idle_cause *cause);

/* Both, as in "in step, between solver.c:143 and solver.c:150; 500 gaps, host late". */
const char *idle_sentence(struct string_pool *strings, const struct idle_cause *cause);

/* The parts of the budget that stand apart from the causes. */
const char *compiling_words(struct string_pool *strings, const struct tree *tree,
                            const struct idle *idle);
const char *startup_words(struct string_pool *strings, const struct time_budget *budget);
#define TAIL_WORDS "the tail, after the last operation"

/* As JSON names it. */
const char *gap_relation_name(enum gap_relation relation);

/* The call that made the operation at `node`, as in "cudaLaunchKernel of jacobi". */
const char *operation_words(struct string_pool *strings, const struct tree *tree, uint32_t node);

#endif
