#include "daemon/net/cookie.h"

#include "daemon/net/http_response.h"

#include <stdlib.h>
#include <string.h>

enum { LIFE_S = 400 * 24 * 3600 }; // the longest that browsers allow; each visit renews it

struct cookie_name {
    char text[16];
};

// Browsers share cookies among a machine's ports, and each port may be a daemon of its own.
static struct cookie_name name_for(const char *host_header)
{
    const char *port = strrchr(host_header, ':');
    struct cookie_name name;
    snprintf(name.text, sizeof name.text,
             "gjbeam%.5s=", port && !strchr(port, ']') ? port + 1 : "");
    return name;
}

static void store(struct site_client *client, const char *token)
{
    struct http_response *response = client->response;
    snprintf(response->cookie, sizeof response->cookie,
             "%s%s; Max-Age=%d; HttpOnly; SameSite=Strict%s", name_for(response->host).text, token,
             *token ? LIFE_S : 0, client->site->certificate ? "; Secure" : "");
    http_response_set_text(client, HTTP_STATUS_OK, "");
}

// The token in the cookie, or "", to be freed. NULL if out of memory.
static char *recall(const struct site_client *client)
{
    const int size = lws_hdr_total_length(client->wsi, WSI_TOKEN_HTTP_COOKIE) + 2;
    char *header = calloc(size, 1);
    if (!header)
        return NULL;
    lws_hdr_copy(client->wsi, header, size, WSI_TOKEN_HTTP_COOKIE);
    const struct cookie_name name = name_for(client->response->host);
    const char *token = "";
    for (char *rest = header, *pair; !*token && (pair = strsep(&rest, "; "));)
        if (strncmp(pair, name.text, strlen(name.text)) == 0)
            token = pair + strlen(name.text);
    char *copy = strndup(token, strspn(token, "0123456789abcdef"));
    free(header);
    return copy;
}

void cookie_serve(struct site_client *client, const char *action)
{
    const struct gj_token *token = &client->site->control->token;
    char shown[2 * sizeof token->text];
    const bool keep = strcmp(action, "keep") == 0;
    if (lws_hdr_copy(client->wsi, shown, sizeof shown, WSI_TOKEN_X_AUTH_TOKEN) <= 0 ||
        (keep && !gj_token_matches(token, shown)))
        http_response_set_text(client, HTTP_STATUS_FORBIDDEN, "Only the page may ask for this.\n");
    else if (keep || strcmp(action, "forget") == 0)
        store(client, keep ? token->text : "");
    else if (strcmp(action, "recall") == 0)
        http_response_set_owned(client, "text/plain; charset=utf-8", recall(client));
    else
        http_response_set_text(client, HTTP_STATUS_NOT_FOUND, "There is nothing here.\n");
}
