#include "base/clock.h"

#include <time.h>

static double steady_offset;

static double read_clock(clockid_t id)
{
    struct timespec now = {0};

    clock_gettime(id, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Set before main, so that threads only ever read it. */
__attribute__((constructor)) static void anchor_steady_clock(void)
{
    steady_offset = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

double clock_steady(void)
{
    return read_clock(CLOCK_BOOTTIME) + steady_offset;
}

double clock_thread_cpu(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

struct timeval clock_timeval(double seconds)
{
    struct timeval span = {0};

    if (seconds > 0) {
        span.tv_sec = (time_t)seconds;
        span.tv_usec = (suseconds_t)((seconds - (double)span.tv_sec) * 1e6);
    }
    return span;
}
