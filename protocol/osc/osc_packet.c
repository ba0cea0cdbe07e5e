#include "protocol/osc/osc_packet.h"

#include <lo/lo.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUNDLE_MARK "#bundle"

enum { BUNDLE_HEADER_BYTES = 16, LENGTH_BYTES = 4 };

static bool add_message(struct gj_osc_packet *packet, const char *bytes, size_t size,
                        struct gj_error *error)
{
    const size_t length = strnlen(bytes, size);
    if (size % 4 != 0 || length == size || bytes[0] != '/')
        return gj_fail(error, "not an OSC message");
    if (length > GJ_OSC_MAX_ADDRESS)
        return gj_fail(error, "an address may have %d bytes", GJ_OSC_MAX_ADDRESS);
    if (packet->n_messages == GJ_OSC_MAX_MESSAGES)
        return gj_fail(error, "a bundle may hold %d messages", GJ_OSC_MAX_MESSAGES);
    packet->messages[packet->n_messages++] = (struct gj_osc_message){bytes, size};
    return true;
}

static size_t read_length(const char *bytes)
{
    const unsigned char *byte = (const unsigned char *)bytes;
    return (size_t)byte[0] << 24 | (size_t)byte[1] << 16 | (size_t)byte[2] << 8 | byte[3];
}

static bool add_element(struct gj_osc_packet *packet, const char *bytes, size_t size, int depth,
                        struct gj_error *error)
{
    if (size < BUNDLE_HEADER_BYTES || memcmp(bytes, BUNDLE_MARK, sizeof BUNDLE_MARK) != 0)
        return add_message(packet, bytes, size, error);
    if (depth == GJ_OSC_MAX_DEPTH)
        return gj_fail(error, "bundles may be nested %d deep", GJ_OSC_MAX_DEPTH);
    size_t at = BUNDLE_HEADER_BYTES;
    while (at < size) {
        if (size - at < LENGTH_BYTES || read_length(bytes + at) > size - at - LENGTH_BYTES)
            return gj_fail(error, "the bundle is cut short");
        const size_t length = read_length(bytes + at);
        if (!add_element(packet, bytes + at + LENGTH_BYTES, length, depth + 1, error))
            return false;
        at += LENGTH_BYTES + length;
    }
    return true;
}

bool gj_osc_packet_split(struct gj_osc_packet *packet, const void *bytes, size_t size,
                         struct gj_error *error)
{
    packet->n_messages = 0;
    if (size > GJ_OSC_MAX_PACKET_BYTES)
        return gj_fail(error, "a packet may have %d bytes", GJ_OSC_MAX_PACKET_BYTES);
    return add_element(packet, bytes, size, 0, error);
}

static double shortest_decimal(float value)
{
    char text[32];
    for (int digits = 6; digits < 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            return strtod(text, NULL);
    }
    return value;
}

// NULL for a number that is not finite, and for text that is not UTF-8.
static json_t *argument_to_json(char type, const void *bytes)
{
    // liblo aligns its arguments to four bytes only.
    lo_arg number = {0};
    if (strchr("ifhd", type))
        memcpy(&number, bytes, type == 'h' || type == 'd' ? 8 : 4);
    switch (type) {
    case 'i':
        return json_integer(number.i);
    case 'h':
        return json_integer(number.h);
    case 'f':
        return json_real(shortest_decimal(number.f));
    case 'd':
        return json_real(number.d);
    case 's':
    case 'S':
        return json_string(bytes);
    default:
        return json_boolean(type == 'T');
    }
}

static bool add_arguments(json_t *arguments, lo_message parsed, struct gj_error *error)
{
    const char *types = lo_message_get_types(parsed);
    lo_arg **values = lo_message_get_argv(parsed);
    for (size_t i = 0; types[i]; i++) {
        if (types[i] == 'N' || types[i] == 'I')
            continue;
        if (json_array_append_new(arguments, argument_to_json(types[i], values[i])) != 0)
            return gj_fail(error, "a value must be a finite number, or text in UTF-8");
    }
    return true;
}

json_t *gj_osc_arguments(const struct gj_osc_message *message, struct gj_error *error)
{
    const size_t address_bytes = (strlen(message->address) & ~(size_t)3) + 4;
    if (address_bytes == message->size)
        return json_array(); // old senders write no type tags for no arguments

    const char *tags = message->address + address_bytes;
    if (!memchr(tags, '\0', message->size - address_bytes) || tags[0] != ',' ||
        tags[1 + strspn(tags + 1, "ihfdsSTFNI")]) {
        gj_fail(error, "values must have the types i, h, f, d, T, F, s or S");
        return NULL;
    }
    lo_message parsed = lo_message_deserialise((void *)message->address, message->size, NULL);
    if (!parsed) {
        gj_fail(error, "the values do not fit their type tags");
        return NULL;
    }
    json_t *arguments = json_array();
    if (!add_arguments(arguments, parsed, error)) {
        json_decref(arguments);
        arguments = NULL;
    }
    lo_message_free(parsed);
    return arguments;
}

size_t gj_osc_encode(unsigned char packet[GJ_OSC_MAX_PACKET_BYTES], const char *address,
                     const json_t *arguments)
{
    lo_message message = lo_message_new();
    if (!message)
        return 0;
    size_t i, size = 0;
    json_t *value;
    json_array_foreach (arguments, i, value) {
        if (json_is_string(value))
            lo_message_add_string(message, json_string_value(value));
        else if (json_is_real(value))
            lo_message_add_float(message, (float)json_real_value(value));
        else
            lo_message_add_int32(message, (int32_t)json_integer_value(value) + json_is_true(value));
    }
    if (lo_message_length(message, address) <= GJ_OSC_MAX_PACKET_BYTES)
        lo_message_serialise(message, address, packet, &size);
    lo_message_free(message);
    return size;
}
