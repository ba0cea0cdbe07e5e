// Settings reach the audio thread through a mailbox that holds only the newest, so a flood of them
// or a stopped audio thread fills nothing up. The audio thread then gives the engine its orders.
#include "dsp/interface/driver.h"

#include "dsp/parameters/value_set.h"

#include <stdatomic.h>
#include <stdlib.h>

enum request { REQUEST_RESET = 1 << 0, REQUEST_AIM = 1 << 1 };

struct letter {
    struct gj_settings settings;
    struct gj_canceller *canceller; // if they need a new one
};

struct gj_driver {
    struct gj_engine *engine;
    bool round;

    // The audio thread may still be reading the letter that it took last, but not the one before.
    struct letter letters[2];
    struct letter *_Atomic mailbox;
    atomic_uint requests;

    // The setting thread's own.
    struct letter *newest;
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
    driver->newest = &driver->letters[0];
    driver->newest->settings = fitted(driver, setup->settings);
    struct gj_engine_setup own = *setup;
    own.settings = &driver->newest->settings;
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
    const struct letter *unread = driver->mailbox;
    if (unread)
        gj_canceller_destroy(unread->canceller);
    gj_engine_destroy(driver->engine);
    free(driver);
}

// The engine takes its orders at once, so it has room for these.
void gj_driver_process(struct gj_driver *driver, const struct gj_buffers *paths, size_t n_frames)
{
    // Requests are read first, so that one never overtakes the settings that were sent before it.
    const unsigned requests = driver->requests ? atomic_exchange(&driver->requests, 0) : 0;
    const struct letter *letter = driver->mailbox ? atomic_exchange(&driver->mailbox, NULL) : NULL;
    if (letter)
        gj_engine_update(driver->engine, &letter->settings, letter->canceller);
    if (requests & REQUEST_RESET)
        gj_engine_reset(driver->engine);
    if (requests & REQUEST_AIM)
        gj_engine_aim(driver->engine);
    gj_engine_process(driver->engine, paths, n_frames);
}

static void free_replaced(struct gj_driver *driver, struct gj_canceller *canceller)
{
    gj_canceller_destroy(canceller);
    driver->n_replaced--;
}

bool gj_driver_tidy(struct gj_driver *driver)
{
    for (struct gj_canceller *retired; (retired = gj_engine_collect(driver->engine));)
        free_replaced(driver, retired);
    return driver->n_replaced == 0;
}

// Takes back the unread letter, with its canceller, or else gives a blank one.
static struct letter *open_letter(struct gj_driver *driver)
{
    if (!atomic_exchange(&driver->mailbox, NULL)) {
        driver->newest = &driver->letters[driver->newest == &driver->letters[0]];
        driver->newest->canceller = NULL;
    }
    return driver->newest;
}

bool gj_driver_set(struct gj_driver *driver, const struct gj_settings *settings,
                   const struct gj_weights *weights, struct gj_error *error)
{
    const struct gj_settings next = fitted(driver, settings);
    struct gj_canceller *canceller = NULL;
    if (gj_settings_need_rebuild(&driver->newest->settings, &next)) {
        gj_driver_tidy(driver);
        canceller = gj_engine_create_canceller(driver->engine, &next, weights, error);
        if (!canceller)
            return false;
        driver->n_replaced++;
    }
    struct letter *letter = open_letter(driver);
    struct gj_canceller *never_run = canceller ? letter->canceller : NULL;
    *letter = (struct letter){next, canceller ? canceller : letter->canceller};
    driver->mailbox = letter;
    if (never_run)
        free_replaced(driver, never_run);
    return true;
}

void gj_driver_reset(struct gj_driver *driver)
{
    driver->requests |= REQUEST_RESET;
}

void gj_driver_aim(struct gj_driver *driver)
{
    driver->requests |= REQUEST_AIM;
}

const struct gj_report *gj_driver_report(struct gj_driver *driver)
{
    return gj_engine_report(driver->engine);
}
