/* C++ names through libiberty; gfortran's by their one simple rule. */
#include "lib/analysis/demangle.h"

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

const char *demangle(struct names *names, const char *symbol)
{
    const char *separator = fortran_separator(symbol);
    if (separator)
        return names_format(names, "%.*s::%s", (int)(separator - symbol - 2), symbol + 2,
                            separator + strlen(FORTRAN_SEPARATOR));
    char *plain = is_mangled(symbol) && strlen(symbol) <= LONGEST_MANGLED_NAME
                      ? cplus_demangle_v3(symbol, DMGL_NO_RECURSE_LIMIT)
                      : NULL;
    const char *name = names_text(names, plain ? plain : symbol);
    free(plain);
    return name;
}
