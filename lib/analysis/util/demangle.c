/* C++ names through libiberty; gfortran's by their one simple rule. */
#include "lib/analysis/util/demangle.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define FORTRAN_SEPARATOR "_MOD_"

enum {
    /* The demangler takes about 70 bytes of stack for each character. */
    LONGEST_MANGLED_NAME = 16384
};

static const char *fortran_separator(const char *symbol)
{
    return strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, FORTRAN_SEPARATOR) : NULL;
}

bool is_mangled(const char *symbol)
{
    return strncmp(symbol, "_Z", 2) == 0 || fortran_separator(symbol);
}

/* A submodule's procedures are in "module.submodule". */
static const char *fortran_name(struct string_pool *strings, const char *module,
                                const char *separator)
{
    const char *procedure = separator + strlen(FORTRAN_SEPARATOR);
    const char *dot = memchr(module, '.', (size_t)(separator - module));
    if (!dot)
        return pool_format(strings, "%.*s::%s", (int)(separator - module), module, procedure);
    return pool_format(strings, "%.*s::%.*s::%s", (int)(dot - module), module,
                       (int)(separator - dot - 1), dot + 1, procedure);
}

const char *demangle(struct string_pool *strings, const char *symbol)
{
    const char *separator = fortran_separator(symbol);
    if (separator)
        return fortran_name(strings, symbol + 2, separator);
    char *plain = is_mangled(symbol) && strlen(symbol) <= LONGEST_MANGLED_NAME
                      ? cplus_demangle_v3(symbol, DMGL_NO_RECURSE_LIMIT)
                      : NULL;
    const char *name = pool_text(strings, plain ? plain : symbol);
    free(plain);
    return name;
}
