#include "cli/progress.h"

#include "dsp/base/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_COLUMNS = 30 };
static const double REDRAW_S = 0.1;

static struct {
    pthread_mutex_t lock;
    bool enabled, drawn;
    const char *label;
    double total, done;
    double started_s, drawn_s;
} bar = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void draw(void)
{
    bar.drawn = true;
    if (bar.total == 0) {
        fprintf(stderr, "\r%s %d:%02d of audio\033[K", bar.label, (int)bar.done / 60,
                (int)bar.done % 60);
        return;
    }
    const double share = fmin(fmax(bar.done / bar.total, 1e-4), 1);
    const int filled = (int)(share * BAR_COLUMNS);
    const int left_s = (int)ceil((bar.drawn_s - bar.started_s) * (1 - share) / share);
    fprintf(stderr, "\r%s [%.*s%*s] %3.0f%%  %d:%02d left\033[K", bar.label, filled,
            "##############################", BAR_COLUMNS - filled, "", 100 * share, left_s / 60,
            left_s % 60);
}

void progress_start(const char *label, double total)
{
    bar.enabled = isatty(STDERR_FILENO);
    bar.label = label;
    bar.total = total;
    bar.done = 0;
    bar.started_s = gj_now_s();
    bar.drawn_s = -INFINITY;
}

void progress_add(double amount)
{
    if (!bar.enabled)
        return;
    pthread_mutex_lock(&bar.lock);
    bar.done += amount;
    const double time_s = gj_now_s();
    if (time_s - bar.drawn_s >= REDRAW_S) {
        bar.drawn_s = time_s;
        draw();
    }
    pthread_mutex_unlock(&bar.lock);
}

void progress_clear(void)
{
    pthread_mutex_lock(&bar.lock);
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    bar.drawn = false;
    pthread_mutex_unlock(&bar.lock);
}
