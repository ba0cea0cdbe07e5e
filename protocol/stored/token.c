#include "protocol/stored/token.h"

#include "protocol/control/text.h"
#include "protocol/stored/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define FILE_NAME "token"

enum { DIGITS = sizeof(struct gj_token) - 1, MAX_FILE_BYTES = 256 };

bool gj_token_make(struct gj_token *token, struct gj_error *error)
{
    unsigned char bytes[DIGITS / 2];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
        return gj_fail(error, "no random numbers for a token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool gj_token_matches(const struct gj_token *token, const char *text)
{
    if (strlen(text) != DIGITS)
        return false;
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < DIGITS; i++)
        difference |= token->text[i] ^ text[i];
    return difference == 0;
}

bool gj_token_read(const char *state_dir, struct gj_token *token, struct gj_error *error)
{
    char path[PATH_MAX];
    size_t size;
    if (!gj_path_join(path, state_dir, FILE_NAME, error))
        return false;
    char *text = gj_file_read(path, MAX_FILE_BYTES, &size, error);
    if (!text)
        return false;
    const bool valid = gj_text_trim(token->text, sizeof token->text, text) &&
                       strspn(token->text, "0123456789abcdef") == DIGITS;
    free(text);
    if (!valid) {
        gj_fail(error, "%s does not hold a token of %d hexadecimal digits", path, DIGITS);
        errno = EINVAL;
    }
    return valid;
}

bool gj_token_write(const char *state_dir, const struct gj_token *token, struct gj_error *error)
{
    char path[PATH_MAX], line[sizeof token->text + 1];
    const int size = snprintf(line, sizeof line, "%s\n", token->text);
    return gj_path_join(path, state_dir, FILE_NAME, error) &&
           gj_file_replace(path, line, (size_t)size, error);
}
