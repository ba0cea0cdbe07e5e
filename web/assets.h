// The page's files, compiled into the daemon. embed.sh writes the table. Any thread.
#pragma once

#include <stddef.h>

struct web_asset {
    const char *path; // as in a URL: "/index.html"
    const char *content_type;
    const unsigned char *bytes;
    size_t size;
};

extern const struct web_asset web_assets[];
extern const size_t n_web_assets;
