/* Formats the explanation of a failure. */
#include "cct/base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool cct_fail(struct cct_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}
