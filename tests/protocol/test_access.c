// The rules on addresses and names. Nothing here opens a socket.
#include "daemon/net/access.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <unistd.h>

static struct gj_error error;

static bool allows_osc(const struct server_options *options, const char *sender)
{
    union net_address address;
    assert_true(net_address_parse(sender, &address, &error));
    return access_allows_osc(options, &address);
}

static void addresses_are_numbers_with_a_port(void **state)
{
    (void)state;
    static const char *const good[][2] = {{"0.0.0.0:0", "0.0.0.0:0"},
                                          {" LocalHost:80 ", "127.0.0.1:80"},
                                          {"[::1]:65535", "[::1]:65535"}};
    static const char *const bad[] = {"",
                                      "8740",
                                      ":8740",
                                      "127.0.0.1",
                                      "127.0.0.1:",
                                      "127.0.0.1:65536",
                                      "127.0.0.1:-1",
                                      "::1:80",
                                      "[::1]",
                                      "[:80",
                                      "[127.0.0.1]:80",
                                      "box.test:80"};
    union net_address address;
    for (size_t i = 0; i < sizeof good / sizeof good[0]; i++) {
        char text[NET_ADDRESS_TEXT_SIZE];
        assert_true(net_address_parse(good[i][0], &address, &error));
        net_address_format(&address, text);
        assert_string_equal(text, good[i][1]);
    }
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++)
        assert_false(net_address_parse(bad[i], &address, &error));
}

static void osc_is_open_to_this_machine_and_the_given_subnets(void **state)
{
    (void)state;
    struct server_options options = {0};
    assert_true(allows_osc(&options, "127.0.0.2:1"));
    assert_false(allows_osc(&options, "192.0.2.130:1"));
    assert_true(net_subnet_parse("192.0.2.129/25", &options.osc_allow[0], &error));
    assert_true(net_subnet_parse("2001:db8::/32", &options.osc_allow[1], &error));
    options.n_osc_allow = 2;
    assert_true(allows_osc(&options, "192.0.2.130:1"));
    assert_true(allows_osc(&options, "[::ffff:192.0.2.255]:1"));
    assert_true(allows_osc(&options, "[2001:db8::7]:1"));
    assert_true(allows_osc(&options, "127.0.0.1:1"));
    assert_true(allows_osc(&options, "[::1]:1"));
    assert_false(allows_osc(&options, "192.0.2.127:1"));
    assert_false(allows_osc(&options, "127.0.0.2:1"));
    assert_false(net_subnet_parse("192.0.2.0/33", &options.osc_allow[0], &error));
    assert_false(net_subnet_parse("192.0.2.0/", &options.osc_allow[0], &error));
    assert_false(net_subnet_parse("lan", &options.osc_allow[0], &error));
}

static void a_host_is_an_address_or_a_known_name(void **state)
{
    (void)state;
    static const char *const good[] = {"192.0.2.1:8740", "[::1]:8740",    "[::1]",
                                       "LOCALHOST",      "box.test:8740", "Box.Test.:1"};
    static const char *const bad[] = {"",
                                      ":80",
                                      ".",
                                      "other.test",
                                      "box.test.other.test",
                                      "localhost.other.test",
                                      "127.0.0.1.other.test",
                                      "[::1",
                                      "[::1]x",
                                      "box.test:80; x",
                                      "box.test:80@other.test"};
    const struct server_options options = {.hosts = {"box.test"}, .n_hosts = 1};
    for (size_t i = 0; i < sizeof good / sizeof good[0]; i++)
        assert_true(access_allows_host(&options, good[i]));
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++)
        assert_false(access_allows_host(&options, bad[i]));

    char own[128], longer[160];
    assert_int_equal(gethostname(own, sizeof own), 0);
    assert_true(access_allows_host(&options, own));
    snprintf(longer, sizeof longer, "%s.other.test", own);
    assert_false(access_allows_host(&options, longer));
}

static void an_origin_must_be_the_host_itself(void **state)
{
    (void)state;
    assert_true(access_allows_origin("", "box.test:8740"));
    assert_true(access_allows_origin("http://box.test:8740", "Box.test:8740"));
    assert_true(access_allows_origin("https://box.test", "box.test"));
    assert_false(access_allows_origin("http://box.test:3000", "box.test:8740"));
    assert_false(access_allows_origin("http://other.test:8740", "box.test:8740"));
    assert_false(access_allows_origin("file://box.test", "box.test"));
    assert_false(access_allows_origin("null", "box.test"));
}

static void an_osc_prefix_is_a_path_of_plain_names(void **state)
{
    (void)state;
    static const char *const good[] = {"/stage/left", " stage/left/ ", "/stage/left/"};
    static const char *const bad[] = {
        "", "/", "//a", "/a//b", "/a b", "/a*", "/bühne", "/a-prefix-that-has-33-letters-----"};
    struct server_options options = {0};
    for (size_t i = 0; i < sizeof good / sizeof good[0]; i++) {
        assert_true(server_options_set_osc_prefix(&options, good[i], &error));
        assert_string_equal(options.osc_prefix, "/stage/left");
    }
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++)
        assert_false(server_options_set_osc_prefix(&options, bad[i], &error));
    assert_string_equal(options.osc_prefix, "/stage/left");
}

#define TEST(name) cmocka_unit_test(name)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(addresses_are_numbers_with_a_port),
        TEST(osc_is_open_to_this_machine_and_the_given_subnets),
        TEST(a_host_is_an_address_or_a_known_name),
        TEST(an_osc_prefix_is_a_path_of_plain_names),
        TEST(an_origin_must_be_the_host_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
