// Earlier releases had browsers keep the token in a cookie. Cookies know no ports, so any other web
// server on the same host could have it sent to itself. Control thread only.
#pragma once

#include "daemon/net/site.h"

// Browsers send those cookies to this folder alone, under whatever prefix a proxy adds, and only a
// response from there can expire them. The page asks for one whenever it loads.
#define COOKIE_FOLDER "/gjbeam-pairing/"

// Sets a response that expires the request's pairing cookies, whichever port they were made for.
void cookie_expire(struct site_client *client);
