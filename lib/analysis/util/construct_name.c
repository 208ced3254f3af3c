/* Knows what GCC, Clang and Flang call the functions that they outline. */
#include "lib/analysis/util/construct_name.h"

#include "cct/base/words.h"

#include <string.h>

const char *construct_name(struct string_pool *strings, const char *kind, const char *function,
                           uint32_t line)
{
    if (!function)
        return pool_format(strings, "<%s>", kind);
    return line ? pool_format(strings, "<%s %s:%u>", kind, function, line)
                : pool_format(strings, "<%s %s>", kind, function);
}

bool is_construct(const char *name)
{
    return name[0] == '<' && (cct_starts_with(name, "<omp ") || cct_starts_with(name, "<acc "));
}

const char *construct_line(const char *name)
{
    const char *colon = is_construct(name) ? strrchr(name, ':') : NULL;
    size_t digits = colon ? strspn(colon + 1, CCT_DIGITS) : 0;
    return digits && strcmp(colon + 1 + digits, ">") == 0 ? colon : NULL;
}

const char *outlined_suffix(const char *name)
{
    static const char *const suffixes[] = {"._omp_fn.", ".omp_outlined", ".omp_task_entry.",
                                           "..omp_par"};
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
            if (cct_starts_with(dot, suffixes[i]) && !strstr(dot, "::"))
                return dot;
        }
    }
    return NULL;
}

const char *offloaded_suffix(const char *name)
{
    return strstr(name, "$_omp_fn$");
}

bool is_openmp_runtime(const char *function, const char *module)
{
    static const char *const functions[] = {"GOMP_", "GOACC_", "gomp_", "goacc_", "__kmp", NULL};
    static const char *const modules[] = {"libgomp",       "libomp.",  "libomp-",
                                          "libomptarget.", "libiomp5", NULL};
    return cct_starts_with_any(function, functions) || cct_starts_with_any(module, modules);
}
