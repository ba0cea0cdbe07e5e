// JSON-RPC messages, one a line, from a paired client and from a stranger.
#include "tests/fuzz/fuzz.h"
#include "tests/protocol/fake_provider.h"

static struct fake_provider *provider;

static void receive(void *session, const char *text, size_t size)
{
    fake_now_s += 1;
    if (gj_rpc_ending(session) == GJ_RPC_OPEN)
        gj_rpc_receive(session, text, size);
    gj_control_advance_ramps(&provider->control);
    for (struct gj_message message; gj_rpc_next(session, &message);) {
        json_t *answer = json_loadb(message.bytes, message.size, JSON_DECODE_INT_AS_REAL, NULL);
        assert(answer || message.binary);
        json_decref(answer);
    }
}

static void run_session(const uint8_t *data, size_t size, bool paired)
{
    fake_now_s = 0;
    provider = fake_provider_create();
    struct gj_rpc *session = fake_provider_connect(provider, paired);
    for_each_part(data, size, "\n", receive, session);
    if (paired)
        check_values_reload(&provider->control.values);
    else if (!memmem(data, size, FAKE_TOKEN, strlen(FAKE_TOKEN)) && !memchr(data, '\\', size))
        assert(provider->n_commits + provider->n_resets + provider->n_token_changes == 0);
    gj_rpc_destroy(session);
    fake_provider_destroy(provider);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_session(data, size, true);
    run_session(data, size, false);
    return 0;
}
