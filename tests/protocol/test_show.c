// What a show needs of OSC: events, fades, and an address of its own for each daemon.
#include "dsp/parameters/range.h"
#include "protocol/control/lock.h"
#include "tests/protocol/osc_sender.h"

#include <stdio.h>
#include <string.h>

static json_t *hear(bool talking)
{
    gj_osc_space_keep_reading(&provider->osc.space, &(struct gj_meter_reading){.talking = talking});
    gj_osc_publish_meters(&provider->osc.output);
    return sent();
}

static json_t *states(void)
{
    gj_osc_publish_states(&provider->osc.output);
    return sent();
}

static void use_array(struct gj_geometry array)
{
    gj_control_set_array(&provider->control, &array);
}

static void angles_go_round_only_where_the_microphones_do(void **state)
{
    (void)state;
    assert_contains(reason(tell("/gjbeam/steer_deg", "[150]")), "from -90 to 90");
    use_array(gj_geometry_line(4, 0.03));
    assert_contains(reason(tell("/gjbeam/width_deg", "[181]")), "from 10 to 180");
    use_array(gj_geometry_ring(4, 0.06));
    assert_contains(reason(tell("/gjbeam/steer_deg", "[181]")), "from -180 to 180");
    tell("/gjbeam/steer_deg", "[150]");
    tell("/gjbeam/fader/width_deg", "[1]");
    tell("/gjbeam/preset/save", "['behind']");
    assert_json(current(), "{'steer_deg': 150, 'width_deg': 360}");

    // A pair stands in for a while, and hears behind as in front.
    gj_control_set_array(&provider->control, NULL);
    assert_json(current(), "{'steer_deg': 30, 'width_deg': 180}");
    tell("/gjbeam/steer_deg", "[0]");
    assert_json(tell("/gjbeam/preset", "['behind']"), "[]");
    assert_json(current(), "{'steer_deg': 30, 'width_deg': 180}");
    use_array(gj_geometry_ring(4, 0.06));
    assert_json(current(), "{'steer_deg': 150, 'width_deg': 360}");
}

static void lock_on(float deg)
{
    gj_lock_note_talker(&provider->control,
                        &(struct gj_meter_reading){.talker_found = true, .talker_deg = deg});
    assert_json(tell("/gjbeam/lock", "[]"), "[]");
}

static void the_beam_locks_on_the_last_talker_until_it_is_freed(void **state)
{
    (void)state;
    static const char unlocked[] = "{'steer_deg': 10, 'width_deg': 360}";
    use_array(gj_geometry_ring(4, 0.06));
    tell("/gjbeam/steer_deg", "[10]");
    tell("/gjbeam/width_deg", "[360]");
    assert_contains(reason(tell("/gjbeam/lock", "[]")), "no talker");
    lock_on(-135);
    lock_on(-130);
    assert_json(current(), "{'steer_deg': -130, 'width_deg': 70}");
    assert_json(keep_json(gj_values_to_json(&provider->committed)), unlocked);
    tell("/gjbeam/free", "[]");
    assert_json(current(), unlocked);
    assert_false(gj_control_advance_ramps(&provider->control));

    lock_on(90);
    fake_now_s += GJ_LOCK_S - 1;
    assert_true(gj_control_advance_ramps(&provider->control));
    assert_json(current(), "{'steer_deg': 90}");
    fake_now_s += 1;
    gj_control_advance_ramps(&provider->control);
    assert_json(current(), unlocked);

    lock_on(90);
    tell("/gjbeam/width_deg", "[100]");
    tell("/gjbeam/free", "[]");
    assert_json(current(), "{'steer_deg': 90, 'width_deg': 100}");
}

static void meters_grow_with_the_array(void **state)
{
    (void)state;
    const struct gj_report report = {.geometry = gj_geometry_ring(6, 0.09), .round = true};
    const struct gj_meter_figures figures = {.in[5] = {-20, -3, true}};
    const struct gj_meter_reading reading = gj_meter_reading_make(&figures, &report, 0);
    const json_t *meters = keep_json(gj_meter_reading_to_json(&reading));
    assert_json(meters, "{'input_db': [0, 0, 0, 0, 0, -20]}");
    assert_int_equal(json_array_size(json_object_get(meters, "beam_db")), 73);
}

static void talking_is_sent_once_at_each_start_and_end(void **state)
{
    (void)state;
    tell("/gjbeam/subscribe", "['']");
    assert_json(hear(false), "[]");
    assert_json(hear(true), "[[5000, '/gjbeam/talking', 1]]");
    assert_json(hear(true), "[]");
    assert_json(tell("/gjbeam/talking", "[]"), "[[5000, '/gjbeam/talking', 1]]");
    assert_json(hear(false), "[[5000, '/gjbeam/talking', 0]]");
    hear(true);
    fake_now_s += 2; // the audio stops in the middle of a sentence
    assert_json(states(), "[[5000, '/gjbeam/talking', 0]]");
    assert_contains(reason(tell("/gjbeam/talking", "[1]")), "only be read");
}

static void checks_and_the_preset_come_by_query_and_on_change(void **state)
{
    (void)state;
    assert_json(tell("/gjbeam/checks", "[]"), "[[5000, '/gjbeam/checks', 0]]");
    assert_json(tell("/gjbeam/health", "[]"), "[[5000, '/gjbeam/health', 'good', '']]");
    assert_json(tell("/gjbeam/preset", "[]"), "[[5000, '/gjbeam/preset', '']]");
    const json_t *first = tell("/gjbeam/subscribe", "['']");
    assert_json(json_array_get(first, json_array_size(first) - 1),
                "[5000, '/gjbeam/preset/modified', 0]");

    provider->checks = json("[{'id': 'a', 'severity': 'error', 'text': 'A.'}, {'id': 'b'}]");
    assert_json(states(),
                "[[5000, '/gjbeam/checks', 2, 'a', 'b'], [5000, '/gjbeam/health', 'error', 'A.']]");
    assert_json(states(), "[]");
    assert_json(
        tell("/gjbeam/preset/load", "['MUSIC']"),
        "[[5000, '/gjbeam/wanted', 'any'], [5000, '/gjbeam/index/wanted', 1], "
        "[5000, '/gjbeam/postfilter_db', 14], [5000, '/gjbeam/fader/postfilter_db', 0.23333333], "
        "[5000, '/gjbeam/preset', 'music'], [5000, '/gjbeam/preset/load', 'music']]");
    tell("/gjbeam/postfilter_db", "[1]");
    assert_json(states(), "[[5000, '/gjbeam/preset/modified', 1]]");
}

// Lets time pass, and returns whether a fade is still running.
static bool after(double seconds)
{
    fake_now_s += seconds;
    return gj_control_advance_ramps(&provider->control);
}

static void a_fade_follows_the_fader_and_ends_on_its_value(void **state)
{
    (void)state;
    assert_json(tell("/gjbeam/fade/gain_db", "[-40, 4]"), "[]");
    tell("/gjbeam/memory_ms", "[100]");
    tell("/gjbeam/fade/lambda", "['10 s', 2]");
    assert_true(after(1));
    assert_near(provider->control.values.globals.gain_db, -10, 1e-6);
    assert_near(gj_values_tuning(&provider->control.values)->memory_ms, 1000, 1);
    assert_false(after(3.5));
    assert_json(current(), "{'gain_db': -40, 'memory_ms': 10000}");
}

static void every_number_fades_through_valid_values(void **state)
{
    (void)state;
    for (size_t filter = 0; filter < gj_filter_count; filter++) {
        provider->control.values.globals.filter = gj_filters[filter];
        for (int position = 0; position <= 1; position++) {
            for (size_t i = 0; i < provider->osc.space.n_nodes; i++) {
                const struct gj_osc_node *node = &provider->osc.space.nodes[i];
                if (node->kind != GJ_OSC_FADE ||
                    !gj_parameter_applies(node->parameter, gj_filters[filter]))
                    continue;
                const struct gj_range range = gj_range_of(
                    node->parameter, gj_filters[filter],
                    gj_values_filter_rate(&provider->control.values, provider->rate), false);
                char arguments[64];
                snprintf(arguments, sizeof arguments, "['%.17g', 1]",
                         gj_range_value_at(&range, position));
                assert_json(tell(node->address, arguments), "[]");
            }
            for (bool running = true; running;) {
                running = after(0.13);
                struct gj_values values = gj_values_default();
                struct gj_error error;
                assert_true(gj_values_apply(&values,
                                            keep_json(gj_values_to_json(&provider->committed)),
                                            provider->rate, &error));
            }
        }
        release_json(NULL);
    }
}

static void a_fade_gives_way_to_a_value_and_stays_with_its_filter(void **state)
{
    (void)state;
    tell("/gjbeam/fade/gain_db", "[-40, 4]");
    tell("/gjbeam/gain_db", "[0]");
    assert_false(after(1));
    assert_json(current(), "{'gain_db': 0}");

    tell("/gjbeam/fade/mu", "[0.25, 1]");
    tell("/gjbeam/filter", "['fir']");
    tell("/gjbeam/mu", "[0.5]");
    after(1.1);
    assert_json(current(), "{'mu': 0.5}");
    tell("/gjbeam/filter", "['spectral']");
    assert_json(current(), "{'mu': 0.25}");

    provider->slow = true;
    tell("/gjbeam/fade/gain_db", "[-40, 4]");
    const int n_commits = provider->n_commits;
    after(1);
    after(1);
    gj_reply_refuse(provider->held, "too heavy");
    assert_false(after(1));
    assert_int_equal(provider->n_commits, n_commits + 1);
}

static void a_bad_fade_is_refused_at_once(void **state)
{
    (void)state;
    assert_contains(reason(tell("/gjbeam/fade/gain_db", "[-6]")), "and the seconds");
    assert_contains(reason(tell("/gjbeam/fade/gain_db", "[-6, -1]")), "0 to 3600 seconds");
    assert_contains(reason(tell("/gjbeam/fade/steer_deg", "[100, 1]")), "from -90 to 90");
    assert_contains(reason(tell("/gjbeam/fade/order", "[2, 1]")), "order");
    assert_contains(reason(tell("/gjbeam/fade/mute", "[1, 1]")), "unknown address");
    assert_false(after(1));
}

static void a_prefix_moves_every_address(void **state)
{
    (void)state;
    gj_osc_space_set_root(&provider->osc.space, "/stage/left");
    assert_json(tell("/stage/*/mute", "[]"), "[[5000, '/stage/left/mute', 0]]");
    assert_json(tell("/gjbeam/mute", "[1]"),
                "[[5000, '/stage/left/error', '/gjbeam/mute', 'unknown address: all of them start "
                "with /stage/left/']]");
    assert_json(tell("/stage/right/error", "['a', 'b']"), "[]");
    assert_json(json_array_get(tell("/stage/left/subscribe", "[]"), 0),
                "[5000, '/stage/left/subscribed', 60]");
    gj_osc_space_set_root(&provider->osc.space, "/the-longest-prefix-of-32-letters");
    for (size_t i = 0; i < provider->osc.space.n_nodes; i++)
        assert_true(strlen(provider->osc.space.nodes[i].address) < GJ_OSC_ADDRESS_SIZE - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(angles_go_round_only_where_the_microphones_do),
        TEST(the_beam_locks_on_the_last_talker_until_it_is_freed),
        TEST(meters_grow_with_the_array),
        TEST(talking_is_sent_once_at_each_start_and_end),
        TEST(checks_and_the_preset_come_by_query_and_on_change),
        TEST(a_fade_follows_the_fader_and_ends_on_its_value),
        TEST(every_number_fades_through_valid_values),
        TEST(a_fade_gives_way_to_a_value_and_stays_with_its_filter),
        TEST(a_bad_fade_is_refused_at_once),
        TEST(a_prefix_moves_every_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
