// An OSC client of the fake provider, on port 5000.
#pragma once

#include "protocol/osc/osc_packet.h"
#include "tests/protocol/fake_provider.h"
#include "tests/protocol/json_check.h"

extern struct fake_provider *provider;
extern struct gj_osc_peer sender;

struct packet {
    unsigned char bytes[GJ_OSC_MAX_PACKET_BYTES];
    size_t size;
};

int open_provider(void **state);
int close_provider(void **state);

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_provider, close_provider)

// `arguments` is a JSON array.
struct packet message(const char *address, const char *arguments);

// These give what the daemon has sent since the last of them.
json_t *sent(void);
json_t *deliver(struct packet packet);
json_t *tell(const char *address, const char *arguments);

// Of the error that comes first.
const char *reason(const json_t *notes);

json_t *current(void);
