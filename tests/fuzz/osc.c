// OSC packets, with "||" between them, through the whole dispatcher.
#include "tests/fuzz/fuzz.h"
#include "tests/protocol/fake_host.h"

static void receive(void *context, const char *packet, size_t size)
{
    struct fake_host *host = context;
    fake_now_s += 1;
    gj_osc_receive(&host->osc, &(struct gj_osc_peer){.port = 9000}, packet, size);
    json_array_clear(host->osc_sent);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fake_now_s = 0;
    struct fake_host *host = fake_host_create();
    for_each_part(data, size, "||", receive, host);
    assert(host->n_token_changes == 0);
    check_values_reload(&host->control.values);
    fake_host_destroy(host);
    return 0;
}
