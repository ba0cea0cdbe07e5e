#include "daemon/net/certificate.h"

#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>

struct certificate {
    SSL_CTX *holder;
};

static bool fail_to_use(const char *what, const char *path, struct gj_error *error)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    if (ERR_GET_LIB(ERR_peek_error()) == ERR_LIB_SYS)
        reason = strerror(ERR_GET_REASON(ERR_peek_error()));
    gj_fail(error, "cannot use %s as the TLS %s: %s", path, what,
            reason ? reason : "unknown cause");
    ERR_clear_error();
    return false;
}

static bool load(SSL_CTX *holder, const char *chain_path, const char *key_path,
                 struct gj_error *error)
{
    // An empty passphrase, or else an encrypted key would have OpenSSL ask on the terminal.
    static char passphrase[] = "";
    SSL_CTX_set_default_passwd_cb_userdata(holder, passphrase);
    ERR_clear_error();
    if (SSL_CTX_use_certificate_chain_file(holder, chain_path) != 1)
        return fail_to_use("certificate (PEM)", chain_path, error);
    if (SSL_CTX_use_PrivateKey_file(holder, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(holder) != 1)
        return fail_to_use("certificate's key (PEM, no passphrase)", key_path, error);
    return true;
}

struct certificate *certificate_read(const char *chain_path, const char *key_path,
                                     struct gj_error *error)
{
    struct certificate *certificate = malloc(sizeof *certificate);
    if (certificate)
        certificate->holder = SSL_CTX_new(TLS_server_method());
    if (!certificate || !certificate->holder)
        gj_fail(error, "out of memory");
    else if (load(certificate->holder, chain_path, key_path, error))
        return certificate;
    certificate_destroy(certificate);
    return NULL;
}

void certificate_destroy(struct certificate *certificate)
{
    if (certificate)
        SSL_CTX_free(certificate->holder);
    free(certificate);
}

static int present(SSL *connection, void *current)
{
    const struct certificate *certificate = *(struct certificate **)current;
    STACK_OF(X509) *chain = NULL;
    return certificate && SSL_CTX_get0_chain_certs(certificate->holder, &chain) &&
           SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(certificate->holder),
                                SSL_CTX_get0_privatekey(certificate->holder), chain, 1);
}

void certificate_serve(SSL_CTX *server, struct certificate **current)
{
    SSL_CTX_set_min_proto_version(server, TLS1_2_VERSION);
    SSL_CTX_set_cert_cb(server, current ? present : NULL, current);
}
