/* clock.h - the time, in seconds since the epoch */
#ifndef WARMPOOL_BASE_CLOCK_H
#define WARMPOOL_BASE_CLOCK_H

#include <sys/time.h>

/* The calendar time, which may be stepped. */
double clock_wall(void);
/* The calendar time when the process started, plus the time since: it never jumps. Use it for
 * every deadline and age. */
double clock_steady(void);
/* Not a time of day: the seconds of CPU that the calling thread has used. */
double clock_thread_cpu(void);
/* A span of seconds as libevent wants it; a negative one becomes zero. */
struct timeval clock_timeval(double seconds);

#endif
