#include "protocol/stored/weights_file.h"

#include "protocol/control/text.h"
#include "protocol/control/values.h"
#include "protocol/stored/files.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT "gjbeam-weights"

enum {
    FORMAT_VERSION = 1,
    SHAPE_TUNABLES = GJ_TUNE_TAPS | GJ_TUNE_ORDER | GJ_TUNE_ODD_ONLY | GJ_TUNE_BIAS |
                     GJ_TUNE_HIDDEN | GJ_TUNE_PREEMPHASIS | GJ_TUNE_RATE,
};

// The settings that the weights depend on, as a change that the parameter table can check.
static json_t *describe_shape(const struct gj_weights *weights)
{
    struct gj_values values = gj_values_default();
    values.globals.filter = weights->filter;
    gj_weights_shape(weights, &values.tunings[gj_values_filter(&values)]);
    json_t *shape =
        json_pack("{ss sb}", "filter", weights->filter->name, "condition", weights->condition);
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (gj_parameters[i].tunable & SHAPE_TUNABLES & weights->filter->tunables)
            json_object_set_new(shape, gj_parameters[i].name,
                                gj_values_get(&values, &gj_parameters[i], weights->rate));
    return shape;
}

char *gj_weights_text(const struct gj_weights *weights, struct gj_error *error)
{
    json_t *numbers = json_array();
    for (size_t i = 0; i < weights->count; i++)
        json_array_append_new(numbers, json_real(weights->values[i]));
    const bool finite = json_array_size(numbers) == weights->count;
    json_t *file = json_pack("{ss si so sf si so}", "format", FORMAT, "version", FORMAT_VERSION,
                             "settings", describe_shape(weights), "sample_rate", weights->rate,
                             "lookahead", weights->lookahead, "weights", numbers);
    char *body = finite ? json_dumps(file, JSON_INDENT(1) | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(file);
    char *text = NULL;
    if (!body || asprintf(&text, "%s\n", body) < 0) {
        gj_fail(error, finite ? "out of memory" : "a weight is not a finite number");
        text = NULL;
    }
    free(body);
    return text;
}

static bool check_version(const json_t *file, struct gj_error *error)
{
    const char *format = json_string_value(json_object_get(file, "format"));
    const double version = json_number_value(json_object_get(file, "version"));
    if (!format || strcmp(format, FORMAT) != 0)
        return gj_fail(error, "this is not a set of weights from gjbeam train");
    if (version > FORMAT_VERSION)
        return gj_fail(error, "these weights have version %g, and need a newer gjbeam", version);
    return version == FORMAT_VERSION || gj_fail(error, "\"version\" must be %d", FORMAT_VERSION);
}

// Every field must be there, so that no later change of a default can alter what a set means.
static bool read_shape(struct gj_weights *weights, const json_t *shape, struct gj_error *error)
{
    if (!json_object_get(shape, "filter"))
        return gj_fail(error, "\"settings\" lacks \"filter\"");
    struct gj_values values = gj_values_default();
    if (!gj_values_apply(&values, shape, weights->rate, error))
        return false;
    const struct gj_settings settings = gj_values_settings(&values);
    weights->filter = settings.filter;
    weights->tuning = settings.tuning;
    weights->condition = settings.condition;

    json_t *expected = describe_shape(weights), *value;
    const char *name;
    bool whole = json_object_size(shape) <= json_object_size(expected) ||
                 gj_fail(error, "\"settings\" holds more than the shape of the filter");
    json_object_foreach (expected, name, value)
        if (!json_object_get(shape, name))
            whole = gj_fail(error, "\"settings\" lacks \"%s\"", name);
    json_decref(expected);
    if (!whole)
        return false;

    const size_t count = gj_weights_count(settings.filter, &settings.tuning);
    if (count == 0)
        return gj_fail(error, "the filter %s takes no weights", settings.filter->name);
    return count == weights->count ||
           gj_fail(error, "there are %zu weights, and this filter has %zu", weights->count, count);
}

static bool read_numbers(struct gj_weights *weights, const json_t *numbers, struct gj_error *error)
{
    if (weights->lookahead < 0 || weights->lookahead >= weights->tuning.taps)
        return gj_fail(error, "\"lookahead\" must be a whole number from 0 to %d",
                       weights->tuning.taps - 1);
    for (size_t i = 0; i < weights->count; i++) {
        const json_t *number = json_array_get(numbers, i);
        weights->values[i] = json_number_value(number);
        if (!json_is_number(number) || fabs(weights->values[i]) > FLT_MAX)
            return gj_fail(error, "weight %zu is not a number in single precision's range", i + 1);
    }
    return true;
}

static struct gj_weights *read_set(json_t *file, struct gj_error *error)
{
    if (!check_version(file, error))
        return NULL;
    json_t *unused, *shape, *numbers;
    double rate, lookahead;
    json_error_t cause;
    if (json_unpack_ex(file, &cause, JSON_STRICT, "{so so so sF sF so}", "format", &unused,
                       "version", &unused, "settings", &shape, "sample_rate", &rate, "lookahead",
                       &lookahead, "weights", &numbers) != 0) {
        gj_fail(error, "%s", cause.text);
        return NULL;
    }
    if (rate < GJ_MIN_RATE || rate > GJ_MAX_RATE) {
        gj_fail(error, "\"sample_rate\" must be from %d to %d", GJ_MIN_RATE, GJ_MAX_RATE);
        return NULL;
    }
    struct gj_weights *weights = gj_weights_create(json_array_size(numbers));
    if (!weights) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    weights->rate = rate;
    weights->lookahead =
        lookahead == trunc(lookahead) && fabs(lookahead) < INT_MAX ? (int)lookahead : -1;
    if (read_shape(weights, shape, error) && read_numbers(weights, numbers, error))
        return weights;
    gj_weights_destroy(weights);
    return NULL;
}

struct gj_weights *gj_weights_load(const char *path, struct gj_error *error)
{
    size_t size;
    char *text = gj_file_read(path, (size_t)GJ_MAX_WEIGHTS_FILE_MEGABYTES << 20, &size, error);
    if (!text)
        return NULL;
    const size_t skipped = gj_file_mark_size(text, size);
    json_error_t syntax;
    json_t *file = json_loadb(text + skipped, size - skipped, JSON_REJECT_DUPLICATES, &syntax);
    free(text);
    if (!file) {
        gj_fail(error, "%s, line %d: %s (weights are JSON in UTF-8)", path, syntax.line,
                gj_text_of_json_error(&syntax));
        return NULL;
    }
    struct gj_error cause;
    struct gj_weights *weights = read_set(file, &cause);
    json_decref(file);
    if (!weights)
        gj_fail(error, "%s: %s", path, cause.text);
    return weights;
}
