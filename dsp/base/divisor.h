#pragma once

// The greatest, of two positive numbers such as sample rates.
static inline int gj_common_divisor(int a, int b)
{
    while (b > 0) {
        const int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}
