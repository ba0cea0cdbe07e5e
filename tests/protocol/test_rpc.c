#include "tests/protocol/fake_provider.h"
#include "tests/protocol/json_check.h"

#include <stdio.h>
#include <string.h>

static struct fake_provider *provider;
static struct gj_rpc *session;

static int open_session(void **state)
{
    (void)state;
    provider = fake_provider_create();
    session = fake_provider_connect(provider, true);
    return 0;
}

static int close_session(void **state)
{
    gj_rpc_destroy(session);
    fake_provider_destroy(provider);
    return release_json(state);
}

static void send_to(struct gj_rpc *client, const char *text)
{
    text = with_quotes(text);
    gj_rpc_receive(client, text, strlen(text));
}

// NULL if there is none.
static json_t *next_from(struct gj_rpc *client)
{
    struct gj_message message;
    if (!gj_rpc_next(client, &message))
        return NULL;
    return keep_json(json_loadb(message.bytes, message.size, 0, NULL));
}

static json_t *ask_as(struct gj_rpc *client, const char *method, const char *params)
{
    char text[512];
    snprintf(text, sizeof text, "{'id': 1, 'method': '%s', 'params': %s}", method, params);
    send_to(client, text);
    return next_from(client);
}

static json_t *ask(const char *method, const char *params)
{
    return ask_as(session, method, params);
}

static json_t *answer_to(const char *text)
{
    send_to(session, text);
    return next_from(session);
}

static void nothing_works_before_auth(void **state)
{
    (void)state;
    struct gj_rpc *stranger = fake_provider_connect(provider, false);
    assert_json(ask_as(stranger, "set", "{'mute': true}"), "{'error': {'code': -32001}}");
    assert_json(ask_as(stranger, "subscribe", "{}"), "{'error': {'code': -32001}}");
    assert_int_equal(gj_rpc_ending(stranger), GJ_RPC_OPEN);
    send_to(stranger, "[{'id': 1, 'method': 'auth', 'params': {'token': 'guess'}},"
                      " {'id': 2, 'method': 'auth', 'params': {'token': '" FAKE_TOKEN "'}}]");
    assert_json(next_from(stranger), "[{'id': 1, 'error': {'code': -32001}}]");
    assert_int_equal(gj_rpc_ending(stranger), GJ_RPC_BAD_TOKEN);
    assert_null(ask_as(stranger, "auth", "{'token': '" FAKE_TOKEN "'}"));
    assert_int_equal(provider->n_commits, 0);
    gj_rpc_destroy(stranger);
}

static void malformed_messages_get_the_standard_errors(void **state)
{
    (void)state;
    assert_json(answer_to("{'id': 1,"), "{'id': null, 'error': {'code': -32700}}");
    assert_json(answer_to(""), "{'id': null, 'error': {'code': -32700}}");
    assert_json(answer_to("[]"), "{'id': null, 'error': {'code': -32600}}");
    assert_json(answer_to("7"), "{'error': {'code': -32600}}");
    assert_json(answer_to("{'id': 'a', 'method': 1}"), "{'id': 'a', 'error': {'code': -32600}}");
    assert_json(answer_to("{'jsonrpc': '1.0', 'method': 'get'}"), "{'error': {'code': -32600}}");
    assert_json(answer_to("[[[[[[[[[1]]]]]]]]]"),
                "{'error': {'message': 'a message may be nested 8 deep'}}");
    assert_json(answer_to("{'id': '[[[[[[[[[\\'[', 'method': 'ping'}"), "{'result': true}");
    assert_json(ask("staus", "{}"), "{'error': {'code': -32601}}");
    assert_json(ask("recordings.open", "{'name': '" FAKE_RECORDING "'}"),
                "{'error': {'code': -32601}}");
    assert_json(ask("set", "[1]"), "{'error': {'code': -32602}}");
    assert_json(ask("get", "{'name': 'mu'}"), "{'error': {'code': -32602}}");
    assert_json(ask("get", "[]"), "{'result': {'filter': 'spectral'}}");
}

static void a_batch_is_answered_as_one_and_notifications_not_at_all(void **state)
{
    (void)state;
    assert_null(answer_to("{'method': 'set', 'params': {'mu': -1}}"));
    assert_json(
        answer_to("[{'method': 'set', 'params': {'mu': 0.5}}, {'id': 2, 'method': 'get'}, 3]"),
        "[{'id': 2, 'result': {'mu': 0.5}}, {'id': null, 'error': {'code': -32600}}]");
    char batch[256] = "[1";
    for (int i = 0; i < 32; i++)
        snprintf(batch + strlen(batch), 4, i < 31 ? ",1" : ",1]");
    assert_json(answer_to(batch), "{'error': {'message': 'a batch may hold 32 calls'}}");
}

static void calls_wait_for_a_slow_commit_but_other_readers_do_not(void **state)
{
    (void)state;
    struct gj_rpc *other = fake_provider_connect(provider, true);
    provider->slow = true;
    assert_null(ask("set", "{'filter': 'fir'}"));
    assert_null(ask("set", "{'taps': 7}"));
    assert_null(ask("get", "{}"));
    assert_json(ask("ping", "{}"), "{'result': true}");
    assert_json(ask_as(other, "get", "{}"), "{'result': {'filter': 'spectral'}}");
    provider->slow = false;
    gj_reply_result(provider->held, NULL);
    assert_json(next_from(session), "{'result': {'filter': 'fir'}}");
    assert_json(next_from(session), "{'result': {'taps': 7}}");
    assert_json(next_from(session), "{'result': {'filter': 'fir', 'taps': 7}}");
    gj_rpc_destroy(other);
}

static void what_the_provider_refuses_is_never_seen(void **state)
{
    (void)state;
    ask("subscribe", "{'topics': ['changed']}");
    provider->slow = true;
    ask("set", "{'filter': 'fir'}");
    gj_reply_refuse(provider->held, "too heavy");
    assert_json(next_from(session), "{'error': {'code': -32002, 'message': 'too heavy'}}");
    assert_json(ask("get", "{}"), "{'result': {'filter': 'spectral'}}");
    assert_null(next_from(session));
}

static void a_change_outlives_its_client_and_waiting_calls_are_bounded(void **state)
{
    (void)state;
    struct gj_rpc *hasty = fake_provider_connect(provider, true);
    provider->slow = true;
    for (int i = 0; i < 64; i++)
        assert_null(ask_as(hasty, "set", "{'mute': true}"));
    assert_json(ask_as(hasty, "set", "{'mute': false}"), "{'error': {'code': -32003}}");
    gj_rpc_destroy(hasty);
    gj_reply_result(provider->held, NULL);
    assert_json(ask("get", "{}"), "{'result': {'mute': true}}");
}

static void a_slow_client_gets_only_the_newest(void **state)
{
    (void)state;
    struct gj_rpc *other = fake_provider_connect(provider, true);
    ask("subscribe", "{'topics': ['changed', 'meters']}");
    ask_as(other, "set", "{'gain_db': -1, 'mute': true}");
    ask_as(other, "set", "{'gain_db': -2}");
    gj_feed_publish_meters(&provider->feed, &(struct gj_meter_reading){.mse_db = -1});
    gj_feed_publish_meters(&provider->feed,
                           &(struct gj_meter_reading){.mse_db = -INFINITY, .talker = NAN});
    assert_true(json_equal(json_object_get(next_from(session), "params"),
                           json("{'gain_db': -2.0, 'mute': true}")));
    assert_json(next_from(session),
                "{'method': 'meters', 'params': {'mse_db': -200, 'talker': 0, 'noise_deg': null}}");
    assert_null(next_from(session));
    assert_null(next_from(other));
    gj_rpc_destroy(other);
}

static void changes_carry_what_follows_from_them(void **state)
{
    (void)state;
    ask("set", "{'fir.taps': 9, 'fir.rate': 'native', 'fir.lambda': 0.9999}");
    ask("subscribe", "{'topics': ['changed']}");
    ask("set", "{'filter': 'fir'}");
    assert_json(next_from(session), "{'params': {'filter': 'fir', 'taps': 9, 'lambda': 0.9999}}");
    provider->rate = 24000;
    gj_control_read_rate(&provider->control);
    assert_json(next_from(session), "{'params': {'lambda': 0.99980001}}");
    assert_json(ask("aim", "{}"), "{'result': {'steer_deg': 25, 'spacing_cm': 12}}");
    assert_json(next_from(session), "{'params': {'steer_deg': 25}}");
}

static void states_are_sent_on_subscribing_and_then_when_they_differ(void **state)
{
    (void)state;
    ask("subscribe", "{'topics': ['status', 'presets']}");
    assert_json(next_from(session),
                "{'method': 'status', 'params': {'clients': {'websocket': 1}}}");
    assert_json(next_from(session), "{'method': 'presets'}");
    gj_feed_refresh(&provider->feed);
    assert_null(next_from(session));
    assert_json(ask("presets.save", "{'name': ' Hall '}"), "{'result': {'name': 'Hall'}}");
    assert_json(next_from(session), "{'method': 'presets'}");
    assert_null(next_from(session));
}

static void names_never_become_paths(void **state)
{
    (void)state;
    static const char invalid[] = "{'error': {'code': -32602}}";
    assert_json(ask("set", "{'fir.weights': '../token'}"), invalid);
    assert_json(ask("set", "{'fir.weights': '/etc/hostname'}"), invalid);
    assert_json(ask("recordings.delete", "{'name': '../token'}"), invalid);
    assert_json(ask("recordings.ticket", "{'name': './" FAKE_RECORDING "'}"), invalid);
    assert_json(ask("wire", "{'inputs': ['1', '2', '3', '4', '5', '6', '7', '8', '9']}"), invalid);
    assert_json(ask("wire", "{'speakers': ['a', 'b', 'c']}"), invalid);
    assert_json(ask("wire", "{'microphone': 1}"), invalid);
    assert_json(ask("wire", "{'outputs': ['a\\nb']}"), invalid);
    assert_int_equal(provider->n_commits, 0);
}

static void an_import_replaces_a_preset_only_when_told(void **state)
{
    (void)state;
#define TEXT "'text': '{\\'format\\': \\'gjbeam-preset\\', \\'version\\': 1, \\'values\\': {}}'"
    ask("presets.save", "{'name': 'Hall'}");
    assert_json(ask("presets.import", "{" TEXT "}"), "{'error': {'code': -32602}}");
    assert_json(ask("presets.import", "{'name': 'hall', " TEXT "}"), "{'error': {'code': -32602}}");
    assert_json(provider->presets, "{'Hall': {'filter': 'spectral'}}");
    ask("presets.import", "{'name': 'hall', 'replace': true, " TEXT "}");
    assert_true(json_equal(provider->presets, json("{'hall': {}}")));
}

static const char *new_ticket(void)
{
    const json_t *answer = ask("recordings.ticket", "{'name': '" FAKE_RECORDING "'}");
    return json_string_value(json_object_get(json_object_get(answer, "result"), "path")) +
           strlen("/download/");
}

static void a_ticket_is_good_once_briefly_and_until_revoked(void **state)
{
    (void)state;
    struct gj_tickets *tickets = &provider->control.tickets;
    const char *ticket = new_ticket();
    assert_null(gj_tickets_redeem(tickets, ticket, fake_now_s + GJ_TICKET_LIFE_S));
    assert_string_equal(gj_tickets_redeem(tickets, ticket, fake_now_s), FAKE_RECORDING);
    assert_null(gj_tickets_redeem(tickets, ticket, fake_now_s));
    ticket = new_ticket();
    assert_json(ask("revoke", "{}"), "{'result': true}");
    assert_int_equal(provider->n_token_changes, 1);
    assert_false(gj_token_matches(&provider->control.token, FAKE_TOKEN));
    assert_null(gj_tickets_redeem(tickets, ticket, fake_now_s));
}

static void a_client_that_floods_or_does_not_read_is_paused(void **state)
{
    (void)state;
    for (int i = 0; i < 2100; i++)
        send_to(session, "{'method': 'ping'}");
    assert_false(gj_rpc_can_receive(session));
    fake_now_s += 1;
    assert_true(gj_rpc_can_receive(session));
    for (int i = 0; i < 100; i++)
        send_to(session, "{'id': 1, 'method': 'describe'}");
    assert_false(gj_rpc_can_receive(session));
    while (next_from(session))
        continue;
    assert_true(gj_rpc_can_receive(session));
}

static void a_listener_gets_its_source_and_skips_what_it_missed(void **state)
{
    (void)state;
    struct gj_message message;
    provider->feed.listen.rate = 48000;
    ask("listen", "{'source': 'input'}");
    gj_listen_push(&provider->feed.listen, (float[]){2, -1, 0, NAN});
    assert_true(gj_rpc_next(session, &message) && message.binary);
    assert_int_equal(message.size, 16);
    assert_memory_equal(message.bytes,
                        "\x80\xbb\0\0"
                        "\0\0\0\0"
                        "\2\0\0\0"
                        "\xff\x7f\x01\x80",
                        16);

    ask("listen", "{'source': 'output'}");
    for (int i = 0; i < 2 * GJ_LISTEN_HISTORY; i++)
        gj_listen_push(&provider->feed.listen, (float[]){0, 0, 1, 0});
    assert_true(gj_rpc_next(session, &message));
    assert_memory_equal(message.bytes,
                        "\x80\xbb\0\0"
                        "\x01\xf0\0\0"
                        "\1\0\1\0"
                        "\xff\x7f",
                        14);
    assert_false(gj_rpc_next(session, &message));
}

static bool is_saved_bypassed(void)
{
    return json_object_get(keep_json(gj_values_to_json(&provider->committed)), "bypass");
}

static void a_hold_is_never_saved_and_ends_with_its_last_client(void **state)
{
    (void)state;
    struct gj_rpc *other = fake_provider_connect(provider, true);
    assert_json(ask_as(other, "hold", "{'bypass': true}"), "{'result': true}");
    assert_json(ask("set", "{'mu': 0.5}"), "{'result': {'bypass': true}}");
    assert_false(is_saved_bypassed());
    ask("hold", "{'bypass': true}");
    ask("hold", "{'bypass': false}");
    assert_true(provider->committed.globals.bypass);
    gj_rpc_destroy(other);
    assert_false(provider->committed.globals.bypass);

    for (int i = 0; i < 3; i++) {
        ask("hold", "{'bypass': true}");
        fake_now_s += GJ_HOLD_S - 0.5;
        gj_feed_refresh(&provider->feed);
        assert_true(provider->committed.globals.bypass);
    }
    fake_now_s += 1;
    gj_feed_refresh(&provider->feed);
    assert_false(provider->committed.globals.bypass);
}

static void a_bypass_that_is_set_outlasts_a_hold(void **state)
{
    (void)state;
    ask("hold", "{'bypass': true}");
    ask("set", "{'bypass': true}");
    ask("hold", "{'bypass': false}");
    assert_true(is_saved_bypassed());
    ask("hold", "{'bypass': true}");
    ask("hold", "{'bypass': false}");
    assert_true(is_saved_bypassed());
}

static void the_loaded_preset_is_known_until_it_is_deleted(void **state)
{
    (void)state;
    ask("presets.load", "{'name': ' STRONG '}");
    ask("set", "{'mute': true}");
    assert_json(ask("presets.list", "{}"), "{'result': {'loaded': 'strong', 'modified': false}}");
    ask("set", "{'postfilter_db': 3}");
    assert_json(ask("presets.list", "{}"), "{'result': {'loaded': 'strong', 'modified': true}}");
    ask("presets.save", "{'name': 'Küche'}");
    ask("presets.load", "{'name': 'absent'}");
    assert_json(ask("presets.list", "{}"), "{'result': {'loaded': 'Küche', 'modified': false}}");
    ask("presets.save", "{'name': 'KÜCHE'}");
    assert_int_equal(json_object_size(provider->presets), 1);
    ask("presets.delete", "{'name': 'küche'}");
    assert_json(ask("presets.list", "{}"), "{'result': {'loaded': null}}");
}

static void stored_presets_that_differ_in_case_alone_both_load(void **state)
{
    (void)state;
    json_object_update(provider->presets, json("{'KÜCHE': {'mu': 0.25}, 'Küche': {'mu': 0.5}}"));
    assert_json(ask("presets.load", "{'name': 'Küche'}"), "{'result': {'mu': 0.5}}");
    assert_json(ask("presets.load", "{'name': 'KÜCHE'}"), "{'result': {'mu': 0.25}}");
}

static void a_preset_freezes_only_trained_weights(void **state)
{
    (void)state;
    json_object_update(provider->presets, json("{'old': {'freeze': true}}"));
    ask("set", "{'freeze': true}");
    ask("presets.save", "{'name': 'new'}");
    assert_json(ask("presets.load", "{'name': 'new'}"), "{'result': {'freeze': false}}");
    assert_json(ask("presets.load", "{'name': 'old'}"), "{'result': {'freeze': false}}");
    ask("set", "{'freeze': true, 'filter': 'fir', 'weights': 'hall'}");
    ask("presets.save", "{'name': 'trained'}");
    assert_json(ask("presets.load", "{'name': 'trained'}"), "{'result': {'freeze': true}}");
}

static void revoking_takes_the_token_in_place_of_auth(void **state)
{
    (void)state;
    struct gj_rpc *guest = fake_provider_connect(provider, false);
    assert_json(ask_as(guest, "revoke", "{}"), "{'error': {'code': -32001}}");
    assert_json(ask_as(guest, "revoke", "{'token': null}"), "{'error': {'code': -32001}}");
    assert_int_equal(gj_rpc_ending(guest), GJ_RPC_BAD_TOKEN);
    assert_int_equal(provider->n_token_changes, 0);
    gj_rpc_destroy(guest);
    guest = fake_provider_connect(provider, false);
    assert_json(ask_as(guest, "revoke", "{'token': '" FAKE_TOKEN "'}"), "{'result': true}");
    assert_int_equal(provider->n_token_changes, 1);
    assert_json(ask_as(guest, "get", "{}"), "{'error': {'code': -32001}}");
    gj_rpc_destroy(guest);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_session, close_session)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(nothing_works_before_auth),
        TEST(malformed_messages_get_the_standard_errors),
        TEST(a_batch_is_answered_as_one_and_notifications_not_at_all),
        TEST(calls_wait_for_a_slow_commit_but_other_readers_do_not),
        TEST(what_the_provider_refuses_is_never_seen),
        TEST(a_change_outlives_its_client_and_waiting_calls_are_bounded),
        TEST(a_slow_client_gets_only_the_newest),
        TEST(changes_carry_what_follows_from_them),
        TEST(states_are_sent_on_subscribing_and_then_when_they_differ),
        TEST(a_hold_is_never_saved_and_ends_with_its_last_client),
        TEST(a_bypass_that_is_set_outlasts_a_hold),
        TEST(the_loaded_preset_is_known_until_it_is_deleted),
        TEST(stored_presets_that_differ_in_case_alone_both_load),
        TEST(a_preset_freezes_only_trained_weights),
        TEST(revoking_takes_the_token_in_place_of_auth),
        TEST(names_never_become_paths),
        TEST(an_import_replaces_a_preset_only_when_told),
        TEST(a_ticket_is_good_once_briefly_and_until_revoked),
        TEST(a_client_that_floods_or_does_not_read_is_paused),
        TEST(a_listener_gets_its_source_and_skips_what_it_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
