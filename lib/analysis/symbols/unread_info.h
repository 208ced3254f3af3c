/* Finds out why debug information that a module has cannot be read. */
#ifndef ANALYSIS_SYMBOLS_UNREAD_INFO_H
#define ANALYSIS_SYMBOLS_UNREAD_INFO_H

#include "lib/analysis/util/string_pool.h"

#include <elfutils/libdwfl.h>

/* Each gives the cause and what to do about it, or NULL if nothing is amiss. */

/* For all of a module. `dwarf` is what libdwfl gave for it, perhaps NULL. */
const char *unread_in_module(struct string_pool *strings, Dwfl_Module *module, Dwarf *dwarf);

/* For a unit of split DWARF whose other half libdw has not found. */
const char *unread_in_skeleton(struct string_pool *strings, Dwarf_Die *skeleton);

/* For the call of libdw that has just failed. */
const char *unread_by_error(struct string_pool *strings);

#endif
