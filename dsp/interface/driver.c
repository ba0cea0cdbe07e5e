#include "dsp/interface/driver.h"

#include "dsp/parameters/value_set.h"

#include <stdlib.h>

struct gj_driver {
    struct gj_engine *engine;
    bool round;

    // The setting thread's own.
    struct gj_settings settings;
    int n_replaced; // cancellers that have a successor and are not yet freed
};

static struct gj_settings fitted(const struct gj_driver *driver, const struct gj_settings *wanted)
{
    struct gj_settings settings = *wanted;
    if (!driver->round)
        gj_settings_fold_beam(&settings);
    return settings;
}

struct gj_driver *gj_driver_create(const struct gj_engine_setup *setup, struct gj_error *error)
{
    struct gj_driver *driver = calloc(1, sizeof *driver);
    if (!driver) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    driver->round = setup->geometry && gj_geometry_extent(setup->geometry).round;
    driver->settings = fitted(driver, setup->settings);
    struct gj_engine_setup own = *setup;
    own.settings = &driver->settings;
    driver->engine = gj_engine_create(&own, error);
    if (!driver->engine) {
        free(driver);
        return NULL;
    }
    return driver;
}

void gj_driver_destroy(struct gj_driver *driver)
{
    if (!driver)
        return;
    gj_engine_destroy(driver->engine);
    free(driver);
}

void gj_driver_process(struct gj_driver *driver, const struct gj_buffers *paths, size_t n_frames)
{
    gj_engine_process(driver->engine, paths, n_frames);
}

bool gj_driver_tidy(struct gj_driver *driver)
{
    for (struct gj_canceller *retired; (retired = gj_engine_collect(driver->engine));) {
        gj_canceller_destroy(retired);
        driver->n_replaced--;
    }
    return driver->n_replaced == 0;
}

bool gj_driver_set(struct gj_driver *driver, const struct gj_settings *settings,
                   const struct gj_weights *weights, struct gj_error *error)
{
    const struct gj_settings next = fitted(driver, settings);
    struct gj_canceller *canceller = NULL;
    if (gj_settings_need_rebuild(&driver->settings, &next)) {
        canceller = gj_engine_create_canceller(driver->engine, &next, weights, error);
        if (!canceller)
            return false;
        driver->n_replaced++;
    }
    driver->settings = next;
    gj_engine_update(driver->engine, &next, canceller);
    if (canceller)
        gj_driver_tidy(driver);
    return true;
}

void gj_driver_reset(struct gj_driver *driver)
{
    gj_engine_reset(driver->engine);
}

void gj_driver_aim(struct gj_driver *driver)
{
    gj_engine_aim(driver->engine);
}

const struct gj_report *gj_driver_report(struct gj_driver *driver)
{
    return gj_engine_report(driver->engine);
}
