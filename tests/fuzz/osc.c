// OSC packets, with "||" between them, through the whole dispatcher.
#include "tests/fuzz/fuzz.h"
#include "tests/protocol/fake_provider.h"

static void receive(void *context, const char *packet, size_t size)
{
    struct fake_provider *provider = context;
    fake_now_s += 1;
    gj_osc_receive(&provider->osc, &(struct gj_osc_peer){.port = 9000}, packet, size);
    gj_control_advance_ramps(&provider->control);
    gj_osc_publish_states(&provider->osc.output);
    json_array_clear(provider->osc_sent);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fake_now_s = 0;
    struct fake_provider *provider = fake_provider_create();
    for_each_part(data, size, "||", receive, provider);
    assert(provider->n_token_changes == 0);
    check_values_reload(&provider->control.values);
    fake_provider_destroy(provider);
    return 0;
}
