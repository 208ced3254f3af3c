/* Demangles a functor's type and its tag, and takes it out of Kokkos's and nvcc's wrappers. */
#include "lib/analysis/merge/functor_names.h"

#include "cct/base/words.h"
#include "cct/format/format.h"
#include "lib/analysis/util/demangle.h"

#include <stdlib.h>

/* What the demangler makes of CCT_TYPE_PREFIX. */
#define TYPE_WORDS "typeinfo name for "
/* Its arguments are the type of the function around a lambda, its address and the lambda's number.
 */
#define LAMBDA_TAG "__nv_dl_tag<"
#define KOKKOS_IMPL "Kokkos::Impl::"

/* The comma or the bracket that ends a template's argument, or the end of the text. */
static const char *argument_end(const char *at)
{
    for (size_t level = 0; *at && (level > 0 || !strchr(",>", *at)); at++) {
        if (cct_starts_with(at, "operator"))
            at += strlen("operator") + strspn(at + strlen("operator"), "<>=-") - 1;
        else if (strchr("<([{", *at))
            level++;
        else if (strchr(">)]}", *at) && level > 0)
            level--;
    }
    return at;
}

/* The bracket that opens the one at `close`, or NULL. */
static const char *opening_of(const char *start, const char *close)
{
    size_t level = 0;
    for (const char *at = close; at >= start; at--) {
        level += *at == ')';
        if (*at == '(' && --level == 0)
            return at;
    }
    return NULL;
}

/* A function's address is written as &solve, or as &(solve(int)). */
static const char *function_between(struct string_pool *strings, const char *start, const char *end)
{
    start += strspn(start, " &");
    if (start < end && end[-1] == ')' && opening_of(start, end - 1) == start)
        start++, end--;
    const char *close = memrchr(start, ')', (size_t)(end - start));
    bool has_parameters = close && close + 1 + strspn(close + 1, " const&") >= end;
    const char *parameters = has_parameters ? opening_of(start, close) : NULL;
    /* Those of operator() are its name. */
    if (parameters && parameters > start && parameters + 1 != close)
        end = parameters;
    return pool_format(strings, "%.*s", (int)(end - start), start);
}

/* What follows a template's arguments, such as a tag. */
static const char *after_arguments(const char *type)
{
    const char *at = strchr(type, '<');
    do
        at = argument_end(at + 1);
    while (*at == ',');
    return *at ? at + 1 : at;
}

/* Kokkos names a reduction after a wrapper, whose first argument is the functor. */
static const char *unwrap_reduction(struct string_pool *strings, const char *type)
{
    const char *name = cct_starts_with(type, KOKKOS_IMPL) ? type + strlen(KOKKOS_IMPL) : type;
    if (!cct_starts_with(name, "CombinedFunctorReducer<") &&
        !cct_starts_with(name, "CombinedReductionFunctorWrapper<"))
        return type;
    const char *functor = strchr(name, '<') + 1;
    return unwrap_reduction(strings,
                            pool_format(strings, "%.*s%s", (int)(argument_end(functor) - functor),
                                        functor, after_arguments(name)));
}

static const char *unwrap_lambda(struct string_pool *strings, const char *type)
{
    const char *tag = cct_starts_with(type, "__nv_") ? strstr(type, LAMBDA_TAG) : NULL;
    const char *function = tag ? argument_end(tag + strlen(LAMBDA_TAG)) : "";
    const char *number = *function == ',' ? argument_end(function + 1) : "";
    if (*number != ',')
        return type;
    return pool_format(strings, "%s::{lambda#%lu}%s",
                       function_between(strings, function + 1, number),
                       strtoul(number + 1, NULL, 10), after_arguments(type));
}

static const char *demangle_type(struct string_pool *strings, const char *type, size_t length)
{
    const char *plain =
        demangle(strings, pool_format(strings, CCT_TYPE_PREFIX "%.*s", (int)length, type));
    return cct_starts_with(plain, TYPE_WORDS) ? plain + strlen(TYPE_WORDS)
                                              : pool_format(strings, "%.*s", (int)length, type);
}

static const char *demangle_with_tag(struct string_pool *strings, const char *type)
{
    const char *tag = type + strcspn(type, "/");
    return pool_format(strings, "%s%s%s", demangle_type(strings, type, (size_t)(tag - type)),
                       *tag ? "/" : "",
                       *tag ? demangle_type(strings, tag + 1, strlen(tag + 1)) : "");
}

const char *functor_name(struct string_pool *strings, const char *stored)
{
    const char *type = cct_starts_with(stored, CCT_TYPE_PREFIX)
                           ? demangle_with_tag(strings, stored + strlen(CCT_TYPE_PREFIX))
                           : stored;
    const char *name = unwrap_lambda(strings, unwrap_reduction(strings, type));
    return name == stored ? NULL : name;
}
