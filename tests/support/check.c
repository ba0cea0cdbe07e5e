#include "tests/support/check.h"

void check_between(double value, double least, double most, const char *expression,
                   const char *file, int line)
{
    if (value >= least && value <= most)
        return;
    print_error("%s is %.9g, outside %.9g to %.9g\n", expression, value, least, most);
    _fail(file, line);
}
