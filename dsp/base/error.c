#include "dsp/base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool gj_fail(struct gj_error *error, const char *format, ...)
{
    // Formatted aside, so that the old text may be one of the arguments.
    struct gj_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    *error = cause;
    return false;
}
