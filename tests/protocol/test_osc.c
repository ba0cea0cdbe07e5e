#include "dsp/parameters/builtin_presets.h"
#include "protocol/osc/osc_packet.h"
#include "protocol/osc/osc_pattern.h"
#include "protocol/osc/oscquery.h"
#include "tests/protocol/osc_sender.h"

#include <arpa/inet.h>
#include <lo/lo.h>
#include <string.h>

// Takes over `arguments`.
static struct packet serialise(const char *address, lo_message arguments)
{
    struct packet packet;
    lo_message_serialise(arguments, address, packet.bytes, &packet.size);
    lo_message_free(arguments);
    return packet;
}

static struct packet bundle(const struct packet *first, const struct packet *second)
{
    // Its time tag lies far in the future.
    struct packet packet = {"#bundle\0\xff\xff", 16};
    for (int i = 0; i < 2; i++) {
        const struct packet *part = i ? second : first;
        memcpy(packet.bytes + packet.size, &(uint32_t){htonl((uint32_t)part->size)}, 4);
        memcpy(packet.bytes + packet.size + 4, part->bytes, part->size);
        packet.size += 4 + part->size;
    }
    return packet;
}

static void every_type_that_senders_use_is_taken(void **state)
{
    (void)state;
    lo_message arguments[4] = {lo_message_new(), lo_message_new(), lo_message_new(),
                               lo_message_new()};
    lo_message_add_double(arguments[0], 0.123456789012);
    lo_message_add_int64(arguments[1], -3);
    lo_message_add_true(arguments[2]);
    lo_message_add_symbol(arguments[3], "FIR");
    deliver(serialise("/gjbeam/filter", arguments[3]));
    deliver(serialise("/gjbeam/mu", arguments[0]));
    deliver(serialise("/gjbeam/gain_db", arguments[1]));
    deliver(serialise("/gjbeam/mute", arguments[2]));
    tell("/gjbeam/rate", "[16000.0]");
    tell("/gjbeam/lambda", "[0.999]");
    tell("/gjbeam/taps", "[12.0]");
    tell("/gjbeam/bypass", "[1.0]");
    tell("/gjbeam/steer_deg", "['12,5']");
    tell("/gjbeam/index/rule", "[2.0]");
    assert_json(current(), "{'filter': 'fir', 'mu': 0.123456789012, 'gain_db': -3, 'mute': true,"
                           " 'rate': '16000', 'lambda': 0.999, 'taps': 12, 'bypass': true,"
                           " 'steer_deg': 12.5, 'rule': 'rls'}");
}

static void a_query_is_answered_at_the_same_address(void **state)
{
    (void)state;
    assert_json(tell("/gjbeam/fader/steer_deg", "[0.25]"), "[]");
    assert_json(tell("/gjbeam/steer_deg", "[]"), "[[5000, '/gjbeam/steer_deg', -45]]");
    assert_json(tell("/gjbeam/fader/steer_deg", "[]"), "[[5000, '/gjbeam/fader/steer_deg', 0.25]]");
    assert_json(tell("//filter", "[]"),
                "[[5000, '/gjbeam/filter', 'spectral'], [5000, '/gjbeam/index/filter', 0]]");
    assert_json(deliver((struct packet){"/gjbeam/mute", 16}), "[[5000, '/gjbeam/mute', 0]]");
    assert_int_equal(json_array_size(tell("/gjbeam/*", "[]")), json_object_size(current()));
}

static void a_refusal_gives_the_address_and_the_reason(void **state)
{
    (void)state;
    assert_json(tell("/gjbeam/steer_deg", "[100]"),
                "[[5000, '/gjbeam/error', '/gjbeam/steer_deg', 'steer_deg must be from -90 to 90, "
                "not 100']]");
    assert_contains(reason(tell("/gjbeam/lamda", "[1]")), "did you mean 'lambda'?");
    assert_contains(reason(tell("/1/fader1", "[1]")), "start with /gjbeam/");
    assert_contains(reason(tell("/gjbeam/mu", "[1, 2]")), "one value");
    assert_contains(reason(tell("/gjbeam/mu", "[1e39]")), "finite");
    assert_contains(reason(tell("/gjbeam/weights", "['hall']")), "names a file");
    assert_contains(reason(tell("/gjbeam/w*", "['hall']")), "names a file");
    assert_contains(reason(tell("/gjbeam/meters/mse", "[1]")), "only be read");
    assert_contains(reason(tell("/gjbeam/preset", "[99]")), "name of a preset");
    assert_contains(reason(tell("/gjbeam/subscribe", "[80]")), "from 1024");
    assert_contains(reason(deliver((struct packet){"/gjbeam/mu\0\0,b\0\0\0\0\0\0", 20})), "types");
    assert_contains(reason(deliver((struct packet){"/gjbeam/mu\0\0,f\0\0", 16})), "do not fit");
    assert_contains(reason(deliver((struct packet){"hello", 5})), "not an OSC message");
    assert_contains(reason(deliver((struct packet){"", 0})), "not an OSC message");
    assert_json(tell("/gjbeam/error", "['a', 'b']"), "[]");
    assert_int_equal(provider->n_commits, 0);
}

static void a_bundle_is_one_change(void **state)
{
    (void)state;
    const struct packet taps = message("/gjbeam/taps", "[9]"),
                        fir = message("/gjbeam/filter", "['fir']");
    const struct packet bad = message("/gjbeam/mu", "[-1]"), query = message("/gjbeam/taps", "[]");
    assert_int_equal(json_array_size(deliver(bundle(&fir, &bad))), 2);
    assert_int_equal(provider->n_commits, 0);
    const struct packet inner = bundle(&taps, &fir);
    assert_json(deliver(bundle(&inner, &query)), "[[5000, '/gjbeam/taps', 9]]");
    assert_int_equal(provider->n_commits, 1);
}

static void a_bundle_past_its_limits_changes_nothing(void **state)
{
    (void)state;
    const struct packet mute = message("/gjbeam/mute", "[1]");
    struct packet packet = bundle(&mute, &mute);
    packet.size -= 4;
    assert_contains(reason(deliver(packet)), "cut short");
    packet = mute;
    for (int depth = 0; depth <= GJ_OSC_MAX_DEPTH; depth++)
        packet = bundle(&mute, &packet);
    assert_contains(reason(deliver(packet)), "nested 4 deep");
    packet = bundle(&mute, &mute);
    for (int i = 2; i <= GJ_OSC_MAX_MESSAGES; i++, packet.size += 4 + mute.size)
        memcpy(packet.bytes + packet.size, packet.bytes + 16, 4 + mute.size);
    assert_contains(reason(deliver(packet)), "128 messages");
    assert_int_equal(provider->n_commits, 0);
}

static void patterns_match_as_the_specification_says(void **state)
{
    (void)state;
    static const char address[] = "/gjbeam/fader/mu";
    static const char *const matching[] = {
        "/*/*/*",
        "/gjbeam/fader/m?",
        "/gjbeam/f*r/[k-n]u",
        "//mu",
        "/gjbeam//mu",
        "/gjbeam/fader/[!a]u",
        "/GJBEAM/{index,fader}/mu*",
        "/gjbeam/fader/{m,mu}{,x}",
        "/**************************m/*/*",
    };
    static const char *const others[] = {
        "/*",
        "/*/*",
        "/gjbeam?fader/mu",
        "/gjbeam/fader/[!m]u",
        "/gjbeam/fader/{mu",
        "/gjbeam/fader/m[u",
        "//u",
        "/gjbeam/fader/mu?",
        "/gjbeam/fader/[]mu",
        "/gjbeam[/]fader/mu",
    };
    for (size_t i = 0; i < sizeof matching / sizeof matching[0]; i++)
        assert_true(gj_osc_pattern_matches(matching[i], address));
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++)
        assert_false(gj_osc_pattern_matches(others[i], address));
}

// OSC picks a preset by its index too, so the released ones must keep their places.
static const char *builtin_names(void)
{
    static char names[400];
    int length = snprintf(names, sizeof names,
                          "'speech', 'low-delay', 'strong', 'calls', 'textbook', 'music'");
    for (size_t i = 6; i < gj_builtin_preset_count; i++)
        length +=
            snprintf(names + length, sizeof names - length, ", '%s'", gj_builtin_presets[i].name);
    return names;
}

static void actions_take_a_press_but_no_release_and_no_pattern(void **state)
{
    (void)state;
    tell("/gjbeam/reset", "[0.0]");
    tell("/gjbeam/res*", "[]");
    assert_int_equal(provider->n_resets, 0);
    tell("/gjbeam/reset", "[1.0]");
    tell("/gjbeam/reset", "[]");
    assert_int_equal(provider->n_resets, 2);
    tell("/gjbeam/aim", "[]");
    tell("/gjbeam/preset/save", "['aimed']");
    tell("/gjbeam/steer_deg", "[0]");
    char expected[512];
    snprintf(expected, sizeof expected, "[[5000, '/gjbeam/presets', %s, 'aimed']]",
             builtin_names());
    assert_json(tell("/gjbeam/presets", "[]"), expected);
    char first_saved[16];
    snprintf(first_saved, sizeof first_saved, "[%zu]", gj_builtin_preset_count);
    tell("/gjbeam/preset", first_saved);
    assert_json(current(), "{'steer_deg': 25}");
}

static void a_subscriber_gets_changes_and_meters_until_its_lease_ends(void **state)
{
    (void)state;
    const json_t *first = tell("/gjbeam/subscribe", "[9000.0]");
    assert_json(json_array_get(first, 0), "[9000, '/gjbeam/subscribed', 60]");
    assert_json(json_array_get(first, 1), "[9000, '/gjbeam/filter', 'spectral']");
    assert_json(tell("/gjbeam/steer_deg", "[90]"),
                "[[9000, '/gjbeam/steer_deg', 90], [9000, '/gjbeam/fader/steer_deg', 1]]");
    assert_json(tell("/gjbeam/mute", "[]"),
                "[[5000, '/gjbeam/mute', 0], [9000, '/gjbeam/mute', 0]]");

    fake_now_s += GJ_OSC_LEASE_S - 1;
    assert_int_equal(
        json_array_size(tell("/gjbeam/subscribe", "[9000, '{mse,input_clip,noise_deg}']")), 1);
    gj_osc_space_keep_reading(&provider->osc.space, &(struct gj_meter_reading){.mse_db = -30});
    gj_osc_publish_meters(&provider->osc.output);
    assert_json(sent(),
                "[[9000, '/gjbeam/meters/mse', -30], [9000, '/gjbeam/meters/input_clip', 0, 0]]");

    fake_now_s += GJ_OSC_LEASE_S - 1;
    gj_osc_end_expired_leases(&provider->osc.output);
    assert_int_equal(provider->osc.output.n_subscribers, 1);
    fake_now_s += 1;
    gj_osc_end_expired_leases(&provider->osc.output);
    assert_json(tell("/gjbeam/steer_deg", "[0]"), "[]");
    assert_contains(reason(tell("/gjbeam/meters/mse", "[]")), "no audio");
}

static void subscribers_and_the_rate_are_bounded(void **state)
{
    (void)state;
    for (int i = 0; i < GJ_OSC_MAX_SUBSCRIBERS; i++, sender.port++)
        tell("/gjbeam/subscribe", "[]");
    assert_contains(reason(tell("/gjbeam/subscribe", "[]")), "subscribers already");
    tell("/gjbeam/unsubscribe", "[5000]");
    assert_int_equal(provider->osc.output.n_subscribers, GJ_OSC_MAX_SUBSCRIBERS - 1);

    fake_now_s += 2;
    const struct packet mute = message("/gjbeam/mute", "[0]");
    for (int i = 0; i < 21000; i++)
        gj_osc_receive(&provider->osc, &sender, mute.bytes, mute.size);
    assert_near(provider->osc.n_dropped, 1000, 2);
    fake_now_s += 0.1;
    assert_int_equal(json_array_size(tell("/gjbeam/mute", "[]")), 1);
}

static void a_fader_does_not_queue_up_filters_to_build(void **state)
{
    (void)state;
    provider->slow = true;
    tell("/gjbeam/filter", "['fir']");
    tell("/gjbeam/taps", "[5]");
    tell("/gjbeam/taps", "[6]");
    tell("/gjbeam/taps", "[7]");
    tell("/gjbeam/taps", "[-1]");
    assert_json(tell("/gjbeam/taps", "[]"), "[]");
    provider->slow = false;
    gj_reply_result(provider->held, NULL);
    assert_int_equal(provider->n_commits, 2);
    const json_t *notes = sent();
    assert_contains(reason(notes), "not -1");
    assert_json(json_array_get(notes, 1), "[5000, '/gjbeam/taps', 7]");
}

static json_t *query(const char *path, const char *attribute, int expected_status)
{
    int status;
    json_t *answer =
        keep_json(gj_oscquery_get(&provider->osc.space, path, attribute, 8741, &status));
    assert_int_equal(status, expected_status);
    return answer;
}

static void oscquery_shows_every_address(void **state)
{
    (void)state;
    for (size_t i = 0; i < provider->osc.space.n_nodes; i++) {
        const char *address = provider->osc.space.nodes[i].address;
        const json_t *node = query(address, "", 200);
        assert_string_equal(json_string_value(json_object_get(node, "FULL_PATH")), address);
        assert_true(!json_object_get(node, "TYPE") != !json_object_get(node, "CONTENTS"));
    }
    char expected[512];
    snprintf(expected, sizeof expected,
             "{'TYPE': 's', 'ACCESS': 3, 'VALUE': [''], 'RANGE': [{'VALS': [%s]}]}",
             builtin_names());
    assert_json(query("/gjbeam/preset/load", "", 200), expected);
    assert_json(query("/gjbeam/level_lufs", "", 200), "{'RANGE': [{'MIN': -36, 'MAX': 0}]}");
    assert_json(query("/gjbeam/fade/steer_deg", "", 200),
                "{'TYPE': 'ff', 'ACCESS': 2, 'RANGE': [{'MAX': 90}, {'MAX': 3600}]}");
    assert_json(query("/", "", 200),
                "{'CONTENTS': {'gjbeam': {'FULL_PATH': '/gjbeam', 'ACCESS': 0}}}");
    assert_json(query("/gjbeam/steer_deg/", "", 200),
                "{'TYPE': 'f', 'ACCESS': 3, 'VALUE': [0], 'RANGE': [{'MIN': -90, 'MAX': 90}]}");
    assert_json(query("/gjbeam/weights", "ACCESS", 200), "{'ACCESS': 1}");
    assert_json(query("/", "HOST_INFO", 200), "{'OSC_PORT': 8741}");
    query("/gjbeam/reset", "VALUE", 204);
    query("/gjbeam/mu", "COLOUR", 400);
    query("/gjbeam/nothing", "", 404);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_type_that_senders_use_is_taken),
        TEST(a_query_is_answered_at_the_same_address),
        TEST(a_refusal_gives_the_address_and_the_reason),
        TEST(a_bundle_is_one_change),
        TEST(a_bundle_past_its_limits_changes_nothing),
        TEST(patterns_match_as_the_specification_says),
        TEST(actions_take_a_press_but_no_release_and_no_pattern),
        TEST(a_subscriber_gets_changes_and_meters_until_its_lease_ends),
        TEST(subscribers_and_the_rate_are_bounded),
        TEST(a_fader_does_not_queue_up_filters_to_build),
        TEST(oscquery_shows_every_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
