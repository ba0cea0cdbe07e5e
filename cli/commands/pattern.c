#include "cli/commands/polar.h"
#include "cli/options.h"
#include "cli/print.h"
#include "dsp/base/settings.h"

#include <math.h>
#include <string.h>

enum { MAX_FREQUENCIES = 16, N_ALIASES = 4 };

struct study {
    struct gj_line_array array;
    char title[96];
    double sensitivity_db, jammer_deg;
    int step_deg;
    double hz[MAX_FREQUENCIES];
    int n_frequencies;
    struct gj_beam beams[MAX_FREQUENCIES][N_KINDS];
};

static int count_angles(const struct study *study)
{
    return 180 / study->step_deg + 1;
}

static int angle_deg(const struct study *study, int index)
{
    return index * study->step_deg - 90;
}

static json_t *beam_to_json(const struct study *study, const struct gj_beam *beam)
{
    json_t *gains = json_array();
    for (int i = 0; i < count_angles(study); i++)
        json_array_append_new(gains, json_figure(gj_beam_gain_db(beam, angle_deg(study, i))));
    return json_pack("{so so so}", "directivity_db", json_figure(beam->directivity_db),
                     "sensitivity_db", json_figure(beam->sensitivity_db), "gain_db", gains);
}

static void print_as_json(const struct study *study)
{
    json_t *angles = json_array(), *aliases = json_array(), *frequencies = json_array();
    for (int i = 0; i < count_angles(study); i++)
        json_array_append_new(angles, json_integer(angle_deg(study, i)));
    const double aliasing_hz = gj_line_array_aliasing_hz(&study->array, study->jammer_deg);
    for (int n = 0; n <= N_ALIASES && isfinite(aliasing_hz); n++)
        json_array_append_new(aliases, json_real(n * aliasing_hz));
    for (int i = 0; i < study->n_frequencies; i++)
        json_array_append_new(frequencies,
                              json_pack("{sf so so}", "hz", study->hz[i], "delay_and_sum",
                                        beam_to_json(study, &study->beams[i][DELAY_AND_SUM]),
                                        "maximum_likelihood",
                                        beam_to_json(study, &study->beams[i][MOST_LIKELY])));
    print_json(json_pack("{sf sf so so so}", "grating_hz", gj_line_array_grating_hz(&study->array),
                         "jammer_deg", study->jammer_deg, "aliasing_hz", aliases, "angle_deg",
                         angles, "frequencies", frequencies));
}

static void print_aliasing(const struct study *study)
{
    printf("Grating lobes begin at %.0f Hz.\n", gj_line_array_grating_hz(&study->array));
    const double aliasing_hz = gj_line_array_aliasing_hz(&study->array, study->jammer_deg);
    printf("A jammer at %g° cannot be told from the talker at ", study->jammer_deg);
    for (int n = 0; n <= N_ALIASES && isfinite(aliasing_hz); n++)
        printf("%.0f, ", n * aliasing_hz);
    puts(isfinite(aliasing_hz) ? "... Hz." : "any frequency.");
}

static void print_gains(const struct study *study, int kind, const char *name)
{
    printf("\nGain of %s, dB\n%8s", name, "Hz:");
    for (int i = 0; i < study->n_frequencies; i++)
        print_cell(study->hz[i], 8, 0);
    for (int row = 0; row < count_angles(study); row++) {
        printf("\n%7d°", angle_deg(study, row));
        for (int i = 0; i < study->n_frequencies; i++)
            print_cell(gj_beam_gain_db(&study->beams[i][kind], angle_deg(study, row)), 8, 1);
    }
    putchar('\n');
}

static void print_as_tables(const struct study *study)
{
    puts(study->title);
    print_aliasing(study);
    printf("\n%8s%26s%26s\n", "", "delay and sum, dB", "maximum likelihood, dB");
    printf("%8s%13s%13s%13s%13s\n", "Hz", "directivity", "sensitivity", "directivity",
           "sensitivity");
    for (int i = 0; i < study->n_frequencies; i++) {
        print_cell(study->hz[i], 8, 0);
        for (int kind = 0; kind < N_KINDS; kind++) {
            print_cell(study->beams[i][kind].directivity_db, 13, 2);
            print_cell(study->beams[i][kind].sensitivity_db, 13, 2);
        }
        putchar('\n');
    }
    print_gains(study, DELAY_AND_SUM, "delay and sum");
    print_gains(study, MOST_LIKELY, "maximum likelihood");
}

static enum status run(struct call *call)
{
    struct study study = {.array = {2, 10, 0, GJ_SOUND_M_PER_S},
                          .sensitivity_db = INFINITY,
                          .jammer_deg = 45,
                          .step_deg = 15};
    struct gj_line_array *array = &study.array;
    const char *frequencies = "250,500,1000,2000,4000,8000", *picture = NULL;
    bool json = false;
    const struct option_spec options[] = {
        {"microphones", "N", "how many (default 2)", .integer = &array->n_microphones, .least = 2,
         .most = GJ_MAX_MICROPHONES},
        {"spacing", "CM", "between neighbours (default 10)", .number = &array->spacing_cm,
         .least = 0.1, .most = 1000},
        {"steer", "DEG", "0 is broadside, the default; 90 is endfire", .number = &array->steer_deg,
         .least = -90, .most = 90},
        {"hz", "F,F...", "frequencies (default: octaves from 250 to 8000)", .text = &frequencies},
        {"sensitivity", "DB",
         "the most gain that maximum likelihood may give the microphones' own noise (default: no "
         "limit)",
         .number = &study.sensitivity_db, .least = -40, .most = 200},
        {"jammer", "DEG", "list the aliasing frequencies of this angle (default 45)",
         .number = &study.jammer_deg, .least = -180, .most = 180},
        {"sound-speed", "M/S", "default 343; the thesis has 345", .number = &array->sound_m_per_s,
         .least = 100, .most = 10000},
        {"step", "DEG", "between the table's rows (default 15)", .integer = &study.step_deg,
         .least = 1, .most = 90},
        {"svg", "FILE", "also draw the polar patterns", .text = &picture},
        {"json", NULL, "print the figures as JSON", .flag = &json},
        {0},
    };
    if (!parse_options(call, options))
        return STATUS_USAGE;
    study.n_frequencies =
        parse_numbers(frequencies, "--hz", 1, 1e6, study.hz, MAX_FREQUENCIES, &call->error);
    if (study.n_frequencies == 0)
        return STATUS_USAGE;

    for (int i = 0; i < study.n_frequencies; i++) {
        gj_beam_delay_and_sum(&study.beams[i][DELAY_AND_SUM], array, study.hz[i]);
        gj_beam_most_likely(&study.beams[i][MOST_LIKELY], array, study.hz[i], study.sensitivity_db);
    }
    snprintf(study.title, sizeof study.title, "%d microphones, %g cm apart, steered to %g°",
             array->n_microphones, array->spacing_cm, array->steer_deg);
    if (picture &&
        !polar_save(study.title, study.beams, study.n_frequencies, picture, &call->error))
        return STATUS_FAILED;
    if (!picture || strcmp(picture, "-") != 0)
        (json ? print_as_json : print_as_tables)(&study);
    return STATUS_OK;
}

const struct command pattern_command = {
    .name = "pattern",
    .summary = "polar patterns, directivity and aliasing of a line of microphones",
    .description =
        "Compares delay and sum with the maximum-likelihood (superdirective) beamformer,\n"
        "for distant sources and isotropic noise. Angles are from broadside; the pattern\n"
        "behind the line mirrors that in front.\n",
    .examples = "gjbeam pattern --spacing 18 --jammer 60\n"
                "gjbeam pattern --microphones 6 --spacing 2.8 --steer 90 --svg endfire.svg\n",
    .run = run,
};
