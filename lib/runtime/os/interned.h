/*
 * One copy for the whole process of each string of bytes, so that its address can stand for it. It
 * needs no profile and no lock, and a copy lasts for good, in forked children too.
 */
#ifndef RUNTIME_OS_INTERNED_H
#define RUNTIME_OS_INTERNED_H

#include "cct/base/pages.h"

/* The copy, or NULL if there is none. */
const void *interned_find(const void *bytes, size_t size);

/* Makes one in the caller's arena if need be. NULL once all take 64 MB, or if memory is short. */
const void *interned_add(struct cct_arena *arena, const void *bytes, size_t size);

#endif
