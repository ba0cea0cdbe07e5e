#include "dsp/kernels/isa.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/auxv.h>

static enum gj_isa supported(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return GJ_ISA_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vnni"))
        return GJ_ISA_AVX512;
    return GJ_ISA_AVX2;
#elif defined(GJ_OPTIONAL_NEON)
    const unsigned long needed = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
    return (getauxval(AT_HWCAP) & needed) == needed ? GJ_ISA_NEON : GJ_ISA_BASELINE;
#else
    return GJ_ISA_BASELINE;
#endif
}

enum gj_isa gj_isa_best(void)
{
    const enum gj_isa best = supported();
    const char *wanted = getenv("GJBEAM_ISA");
    for (enum gj_isa isa = GJ_ISA_BASELINE; wanted && isa < best; isa++)
        if (strcasecmp(wanted, gj_isa_name(isa)) == 0)
            return isa;
    return best;
}

const char *gj_isa_name(enum gj_isa isa)
{
#ifdef __aarch64__
    static const char *const names[] = {"neon"};
#elif defined(GJ_OPTIONAL_NEON)
    static const char *const names[] = {"baseline", "neon"};
#else
    static const char *const names[] = {"baseline", "avx2", "avx512"};
#endif
    return names[isa];
}
