// The configuration file. Every refusal must name it.
#include "daemon/config/config.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char path[] = "folder/gjbeam.conf";
    struct options options;
    struct gj_error error;
    options_init(&options);
    if (config_parse((const char *)data, size, path, &options, &error))
        options_complete(&options, &error);
    else
        assert(strncmp(error.text, path, strlen(path)) == 0);
    return 0;
}
