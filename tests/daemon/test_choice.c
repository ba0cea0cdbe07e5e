#include "daemon/wiring/choice.h"
#include "tests/support/check.h"

#include <math.h>
#include <string.h>

struct row {
    const char *name, *card;
    enum device_class device;
    const char *taken_by;
};

static struct choice choice;

static int forget_choice(void **state)
{
    (void)state;
    choice = (struct choice){.made_s = -INFINITY};
    return 0;
}

// `rows` ends with {0}.
static struct survey *survey_of(const struct row *rows)
{
    struct survey *survey = survey_create(16);
    assert_non_null(survey);
    for (; rows->name; rows++) {
        struct foreign_port *port = &survey->ports[survey->count++];
        *port = (struct foreign_port){.gives = true, .device = rows->device};
        foreign_port_set(port, TEXT_NAME, rows->name);
        foreign_port_set(port, TEXT_CARD, rows->card);
        foreign_port_set(port, TEXT_TAKEN_BY, rows->taken_by);
    }
    return survey;
}

static void expect(const struct row *rows, double now_s, const char *first, const char *second)
{
    struct survey *survey = survey_of(rows);
    choice_update(&choice, survey, "middle", now_s);
    survey_destroy(survey);
    assert_string_equal(port_list_name(&choice.inputs, 0), first);
    assert_string_equal(port_list_name(&choice.inputs, 1), second);
}

static void a_split_card_gives_its_first_two_sockets_in_whatever_order_they_come(void **state)
{
    (void)state;
    struct row rows[] = {{"Mic10:m", "1", DEVICE_USB, NULL}, {"Line:l", "1", DEVICE_USB, NULL},
                         {"Line:r", "1", DEVICE_USB, NULL},  {"Mic2:m", "1", DEVICE_USB, NULL},
                         {NULL, "1", DEVICE_USB, NULL},      {0}};
    expect(rows, 0, "Mic2:m", "Mic10:m");
    rows[4].name = "Mic1:m";
    expect(rows, 0.5, "Mic1:m", "Mic2:m");
}

static void mono_ports_of_two_cards_are_no_pair(void **state)
{
    (void)state;
    const struct row rows[] = {{"A:m", "1", DEVICE_USB, NULL},
                               {"B:m", "2", DEVICE_USB, NULL},
                               {"C:m", NULL, DEVICE_USB, NULL},
                               {"D:m", NULL, DEVICE_USB, NULL},
                               {0}};
    expect(rows, 0, "A:m", "");
}

static void a_lid_and_a_headset_socket_are_no_pair(void **state)
{
    (void)state;
    const struct row rows[] = {
        {"Lid:m", "1", DEVICE_BUILT_IN, NULL}, {"Socket:m", "1", DEVICE_BUILT_IN, NULL}, {0}};
    expect(rows, 0, "Lid:m", "");
}

static void a_device_that_goes_is_stood_in_for_until_it_is_back(void **state)
{
    (void)state;
    struct row rows[] = {{"Lid:l", "0", DEVICE_BUILT_IN, NULL},
                         {"Lid:r", "0", DEVICE_BUILT_IN, NULL},
                         {"A:m", "1", DEVICE_USB, NULL},
                         {0},
                         {0}};
    const struct row a = rows[2], b = {"B:m", "2", DEVICE_USB, NULL};
    expect(rows, 0, "A:m", "");
    rows[2].name = NULL;
    expect(rows, 10, "Lid:l", "Lid:r");
    rows[2] = b;
    expect(rows, 20, "B:m", "");
    rows[3] = a;
    expect(rows, 30, "A:m", "");
    expect(rows, 30.1, "A:m", "");
    expect(rows, 40, "A:m", "");
}

static void of_two_daemons_that_chose_at_once_one_gives_way(void **state)
{
    (void)state;
    struct row rows[] = {{"card:1", NULL, DEVICE_USB, NULL},
                         {"card:2", NULL, DEVICE_USB, NULL},
                         {"card:3", NULL, DEVICE_USB, NULL},
                         {"card:4", NULL, DEVICE_USB, NULL},
                         {0}};
    expect(rows, 0, "card:1", "card:2");
    rows[0].taken_by = rows[1].taken_by = "zulu";
    expect(rows, 0.1, "card:1", "card:2");
    rows[0].taken_by = rows[1].taken_by = "alpha";
    expect(rows, 0.2, "card:3", "card:4");
    // Once settled, it stays: for one that joins it, and when better ports fall free.
    rows[0].taken_by = rows[1].taken_by = NULL;
    rows[2].taken_by = rows[3].taken_by = "alpha";
    expect(rows, 10, "card:3", "card:4");
}

static void a_number_in_a_name_is_dropped_only_where_pipewire_added_it(void **state)
{
    (void)state;
    struct survey *survey = survey_of((struct row[]){
        {"mic-2:m", NULL, DEVICE_USB, NULL}, {"Desk-56:m", NULL, DEVICE_USB, NULL}, {0}});
    struct foreign_port *desk = &survey->ports[1];
    foreign_port_set(&survey->ports[0], TEXT_PLAIN_NAME, "mic-2:m");
    foreign_port_set(desk, TEXT_PLAIN_NAME, "Desk:m");
    assert_null(survey_find(survey, "mic-1:m"));
    assert_ptr_equal(survey_find(survey, "Desk:m"), desk);
    assert_ptr_equal(survey_find(survey, "Desk-41:m"), desk);
    foreign_port_set(desk, TEXT_TAKEN_BY, "other");
    assert_null(survey_find(survey, "Desk:m"));
    survey_destroy(survey);
}

static void the_likeliest_candidates_come_first_and_fit(void **state)
{
    (void)state;
    struct survey *survey = survey_of((struct row[]){{"Built-in:capture_FL", NULL, 0, NULL},
                                                     {"Scarlett:capture_FL", NULL, 0, NULL},
                                                     {"Webcam:capture_FL", NULL, 0, NULL},
                                                     {0}});
    char text[64];
    survey_suggest(survey, WIRING_INPUTS, "scarlet:capture_1", text, sizeof text);
    assert_string_equal(text, "The candidates are Scarlett:capture_FL and 2 more.");
    survey_destroy(survey);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_split_card_gives_its_first_two_sockets_in_whatever_order_they_come,
                               forget_choice),
        cmocka_unit_test_setup(mono_ports_of_two_cards_are_no_pair, forget_choice),
        cmocka_unit_test_setup(a_lid_and_a_headset_socket_are_no_pair, forget_choice),
        cmocka_unit_test_setup(a_device_that_goes_is_stood_in_for_until_it_is_back, forget_choice),
        cmocka_unit_test_setup(of_two_daemons_that_chose_at_once_one_gives_way, forget_choice),
        cmocka_unit_test(a_number_in_a_name_is_dropped_only_where_pipewire_added_it),
        cmocka_unit_test(the_likeliest_candidates_come_first_and_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
