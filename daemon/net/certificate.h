// A TLS certificate with its chain and key, read and checked apart from the server, so that a bad
// one never replaces a good one. Any thread.
#pragma once

#include "dsp/base/error.h"

#include <openssl/ssl.h>

struct certificate;

// Both files are PEM. NULL, with the cause, on failure.
struct certificate *certificate_read(const char *chain_path, const char *key_path,
                                     struct gj_error *error);

// Accepts NULL.
void certificate_destroy(struct certificate *certificate);

// Makes the handshakes of `server` use the certificate that `current` points to at the time.
void certificate_serve(SSL_CTX *server, struct certificate **current);
