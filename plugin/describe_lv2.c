// Prints the LV2 bundle's Turtle: `describe_lv2 manifest` or `describe_lv2 gjbeam`.
#include "plugin/ports.h"

#include <stdio.h>
#include <string.h>

// Under one URI, LV2 allows later ports only if they are optional, and under a higher minor
// version.
enum { N_FIRST_CONTROLS = 13 };

static const char prefixes[] = "@prefix doap: <http://usefulinc.com/ns/doap#> .\n"
                               "@prefix lv2: <http://lv2plug.in/ns/lv2core#> .\n"
                               "@prefix pprops: <http://lv2plug.in/ns/ext/port-props#> .\n"
                               "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
                               "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
                               "@prefix units: <http://lv2plug.in/ns/extensions/units#> .\n";

static void open_port(const char *classes, size_t index, const char *symbol, const char *name)
{
    printf("    lv2:port [\n        a %s ;\n        lv2:index %zu ;\n", classes, index);
    printf("        lv2:symbol \"%s\" ;\n        lv2:name \"%s\" ;\n", symbol, name);
}

static void print_property(const char *property)
{
    printf("        lv2:portProperty %s ;\n", property);
}

static void print_unit(const char *unit)
{
    static const char *const names[][2] = {
        {"dB", "db"}, {"ms", "ms"}, {"cm", "cm"}, {"°", "degree"}};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(unit, names[i][0]) == 0)
            printf("        units:unit units:%s ;\n", names[i][1]);
}

static void print_control(size_t index, const struct gjbeam_parameter *parameter, bool optional)
{
    static const char *const properties[] = {[GJBEAM_INTEGER] = "lv2:integer",
                                             [GJBEAM_SWITCH] = "lv2:toggled",
                                             [GJBEAM_CHOICE] = "lv2:integer, lv2:enumeration"};
    open_port("lv2:InputPort, lv2:ControlPort", index, parameter->name, parameter->label);
    printf("        rdfs:comment \"\"\"%s\"\"\" ;\n", parameter->help);
    printf("        lv2:minimum %g ;\n        lv2:maximum %g ;\n        lv2:default %g ;\n",
           parameter->least, control_most(parameter), parameter->default_value);
    print_unit(parameter->unit);
    if (properties[parameter->type])
        print_property(properties[parameter->type]);
    if (!(parameter->flags & GJBEAM_REALTIME))
        print_property("pprops:expensive");
    if (optional)
        print_property("lv2:connectionOptional");
    if (parameter->flags & GJBEAM_ZERO_IS_OFF)
        puts("        lv2:scalePoint [ rdfs:label \"off\" ; rdf:value 0 ] ;");
    const char *choice;
    for (size_t i = 0; (choice = gjbeam_choice(parameter->name, i)); i++)
        printf("        lv2:scalePoint [ rdfs:label \"%s\" ; rdf:value %zu ] ;\n", choice, i);
    puts("    ] ;");
}

static void print_plugin(const struct variant *variant, const struct controls *controls)
{
    printf("\n<%s>\n    a lv2:Plugin, lv2:SpectralPlugin ;\n", variant->uri);
    printf("    doap:name \"%s\" ;\n", variant->name);
    puts("    doap:license <https://spdx.org/licenses/GPL-3.0-or-later> ;\n"
         "    lv2:minorVersion 4 ;\n    lv2:microVersion 0 ;");
    for (size_t i = 0; i < latency_port(variant); i++) {
        const bool input = i < count_inputs(variant);
        open_port(input ? "lv2:InputPort, lv2:AudioPort" : "lv2:OutputPort, lv2:AudioPort", i,
                  variant->audio_ports[i], variant->audio_ports[i]);
        if (input && i >= variant->n_microphones)
            print_property("lv2:isSideChain, lv2:connectionOptional");
        puts("    ] ;");
    }
    open_port("lv2:OutputPort, lv2:ControlPort", latency_port(variant), "latency", "Latency");
    print_property("lv2:reportsLatency, lv2:integer");
    puts("        lv2:designation lv2:latency ;\n        units:unit units:frame ;\n    ] ;");
    for (size_t i = 0; i < controls->count; i++)
        print_control(first_control_port(variant) + i, &controls->parameters[i],
                      i >= N_FIRST_CONTROLS);
    puts("    lv2:optionalFeature lv2:hardRTCapable .");
}

int main(int argc, char **argv)
{
    struct controls controls;
    controls_list(&controls);
    fputs(prefixes, stdout);
    for (size_t i = 0; i < N_VARIANTS; i++) {
        if (argc > 1 && strcmp(argv[1], "manifest") == 0)
            printf("\n<%s> a lv2:Plugin ; lv2:binary <gjbeam.so> ; rdfs:seeAlso <gjbeam.ttl> .\n",
                   variants[i].uri);
        else
            print_plugin(&variants[i], &controls);
    }
    return fflush(stdout) != 0;
}
