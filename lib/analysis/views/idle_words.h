/* The causes of idle time in words, the same for the summary, the view, advice and the page. */
#ifndef ANALYSIS_VIEWS_IDLE_WORDS_H
#define ANALYSIS_VIEWS_IDLE_WORDS_H

#include "lib/analysis/views/idle.h"

/* As in "in step, between solver.c:143 and solver.c:150; 500 gaps, host late". */
const char *idle_sentence(struct run *run, const struct idle_cause *cause);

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
