#include "daemon/net/cookie.h"

#include "daemon/net/http_response.h"

#include <stdlib.h>
#include <string.h>

// Its name is "gjbeam" and the port, if the address had one.
static bool is_pairing(const char *cookie)
{
    static const char stem[] = "gjbeam";
    const size_t length = sizeof stem - 1;
    return strncmp(cookie, stem, length) == 0 &&
           cookie[length + strspn(cookie + length, "0123456789")] == '=';
}

void cookie_expire(struct site_client *client)
{
    struct http_response *response = client->response;
    const int size = lws_hdr_total_length(client->wsi, WSI_TOKEN_HTTP_COOKIE) + 2;
    char *header = calloc(size, 1), *rest = header;
    if (header)
        lws_hdr_copy(client->wsi, header, size, WSI_TOKEN_HTTP_COOKIE);
    for (char *cookie; response->n_cookies < HTTP_MAX_COOKIES && (cookie = strsep(&rest, "; "));)
        if (is_pairing(cookie))
            snprintf(response->cookies[response->n_cookies++], sizeof response->cookies[0],
                     "%.11s=; Max-Age=0", strsep(&cookie, "="));
    free(header);
    http_response_set_text(client, HTTP_STATUS_OK, "");
}
