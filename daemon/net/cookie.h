// A cookie in which a browser stores its token. WebKit deletes what a script has stored after a
// week without a visit, but keeps what a server has set.
//
// The cookie lets no one in: only these three paths read or write it, and the page then shows the
// token as any client does. They all need the header X-Auth-Token, which a page of another origin
// cannot make a browser send. Control thread only.
#pragma once

#include "daemon/net/site.h"

// The cookie names no path, so browsers send it to this folder alone, under whatever prefix a proxy
// adds.
#define COOKIE_FOLDER "/gjbeam-pairing/"

// Sets the response. `action` is "keep", "recall" or "forget".
void cookie_serve(struct site_client *client, const char *action);
