// Prints docs/meters.md from the tables. `make parameters-page` writes it.
#include "protocol/osc/osc_space.h"

#include <stdio.h>

static void print_meters(void)
{
    puts("A meter that is not known is `null` in the [WebSocket](protocol.md)'s topic `meters`. By "
         "OSC it is not\n"
         "sent, and a query gets `/gjbeam/error`.\n\n"
         "| Name, and under `/gjbeam/meters/` | Values | Meaning |\n| --- | --- | --- |");
    for (size_t i = 0; i < GJ_METER_COUNT; i++) {
        const struct gj_meter *meter = &gj_meter_table[i];
        printf("| `%s`", meter->name);
        if (meter->osc_name)
            printf(", by OSC `%s`", meter->osc_name);
        printf(" | %d", meter->count);
        if (meter->most)
            printf(", or up to %d", meter->most);
        printf("%s | %s |\n", meter->why_unknown ? ", or not known" : "", meter->help);
    }
}

static void print_actions(void)
{
    static struct gj_osc_space space;
    gj_osc_space_init(&space, NULL);
    puts("\n| Other OSC address | Use | Meaning |\n| --- | --- | --- |");
    for (const struct gj_osc_node *node = space.nodes; node < space.nodes + space.n_nodes; node++) {
        if (node->parameter || node->meter)
            continue;
        const char *use = node->kind == GJ_OSC_PRESET_LOAD ? "send, ask, follow"
                          : gj_osc_is_state(node)          ? "ask, follow"
                          : node->kind == GJ_OSC_PRESETS   ? "ask"
                                                           : "send";
        printf("| `%s` | %s | %s |\n", node->address, use, node->help);
    }
}

int main(void)
{
    puts("# Meters and OSC addresses\n\n"
         "<!-- Made from the tables by `make parameters-page`. Do not edit. -->");
    print_meters();
    print_actions();
    return fflush(stdout) != 0;
}
