#include "daemon/config/config.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <string.h>

static struct options options;
static struct gj_error error;

static bool parse(const char *text)
{
    options_init(&options);
    return config_parse(text, strlen(text), "/etc/gjbeam/box.conf", &options, &error);
}

static void files_as_people_save_them_mean_the_same(void **state)
{
    (void)state;
    static const char *const variants[] = {
        "lan = yes\nosc-allow = 10.0.0.0/8\nosc-allow = ::1\ninput = a:1,b:2\ntls-key = k.pem\n",
        "\xef\xbb\xbf# mine\r\nlan=yes\r\n\r\nosc-allow=10.0.0.0/8, "
        "::1\r\ninput=a:1,b:2\r\ntls-key=k.pem",
        "[GJBeam]\n  LAN =\xc2\xa0Yes  \n\tOSC_Allow = 10.0.0.0/8 ::1\n  Input = a:1 , b:2\n TLS "
        "Key: "
        "k.pem\n",
        "--lan = on # for phones\rosc-allow = \"10.0.0.0/8,::1\" ; both\rinput = 'a:1,b:2'\r"
        "tls-key = /etc/gjbeam/k.pem\r",
    };
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        if (!parse(variants[i]))
            fail_msg("variant %zu: %s", i, error.text);
        assert_true(options.lan);
        assert_int_equal(options.server.n_osc_allow, 2);
        assert_string_equal(options.configured.sides[WIRING_INPUTS].names[0], "a:1");
        assert_string_equal(options.configured.sides[WIRING_INPUTS].names[1], "b:2");
        assert_string_equal(options.server.tls_key, "/etc/gjbeam/k.pem");
    }
}

static void port_names_keep_their_commas_and_hashes(void **state)
{
    (void)state;
    assert_true(parse("input = hw:1,0 left, USB Audio #2:capture_FL # the desk\n"));
    assert_string_equal(options.configured.sides[WIRING_INPUTS].names[0], "hw:1,0 left");
    assert_string_equal(options.configured.sides[WIRING_INPUTS].names[1],
                        "USB Audio #2:capture_FL");
}

static void errors_give_the_file_the_line_and_a_way_out(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\r\n\r\nouptut = a:b", "box.conf:3: unknown option 'ouptut'; did you mean 'output'?"},
        {"lan = maybe", "box.conf:1: lan: must be yes or no"},
        {"# one\nlan\nwrong = 1", "box.conf:2: expected a line such as"},
        {"lan = yes\nLAN = no", "box.conf:2: lan is set on line 1 too"},
        {"lambda = 0,999", "box.conf:1: 'lambda' is tuning"},
        {"preset = speech", "`gjbeam preset`"},
        {"[audio]\nlan = no", "box.conf:2: this is in the unknown section [audio]"},
        {"http =", "box.conf:1: http has no value"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (parse(cases[i][0]) || !strstr(error.text, cases[i][1]))
            fail_msg("case %zu gave: %s", i, error.text);
    assert_false(config_parse("\xff\xfel\0a\0n\0", 8, "box.conf", &options, &error));
    assert_non_null(strstr(error.text, "UTF-8"));
}

static void a_long_line_is_never_cut_short(void **state)
{
    (void)state;
    char text[8192];
    snprintf(text, sizeof text, "# %0*d\nlan = yes", 5000, 0);
    assert_true(parse(text) && options.lan);
    snprintf(text, sizeof text, "tls-key = /%0*d", 5000, 0);
    assert_false(parse(text));
    assert_non_null(strstr(error.text, "box.conf:1: a line may have at most"));
}

static void lan_never_overrides_an_address(void **state)
{
    (void)state;
    assert_true(parse("state-dir = s\nlan = yes") && options_complete(&options, &error));
    assert_false(net_address_is_loopback(&options.server.http));
    assert_true(net_address_is_loopback(&options.server.osc));
    assert_true(parse("state-dir = s\nhttp = 127.0.0.1:80\nlan = yes") &&
                options_complete(&options, &error));
    assert_true(net_address_is_loopback(&options.server.http));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_mean_the_same),
        cmocka_unit_test(port_names_keep_their_commas_and_hashes),
        cmocka_unit_test(errors_give_the_file_the_line_and_a_way_out),
        cmocka_unit_test(a_long_line_is_never_cut_short),
        cmocka_unit_test(lan_never_overrides_an_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
