/* bench-run COUNT PROGRAM [ARGUMENT]... - runs a program COUNT times, each of which must succeed.
 *
 * Prints the median milliseconds from before fork until it has ended, the median milliseconds of
 * CPU, and the largest peak of resident memory in MB. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench.h"

static double milliseconds(struct timeval time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static struct rusage run(char **argv)
{
    struct rusage usage;
    int status;
    pid_t child = fork();

    if (child == 0) {
        execv(argv[0], argv);
        bench_fail("cannot run %s: %s", argv[0], strerror(errno));
    }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
        bench_fail("%s failed", argv[0]);
    return usage;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        bench_fail("usage: bench-run COUNT PROGRAM [ARGUMENT]...");
    size_t count = bench_count(argv[1]);
    double *elapsed = bench_space(count, sizeof *elapsed);
    double *cpu = bench_space(count, sizeof *cpu);
    double peak = 0;

    for (size_t i = 0; i < count; i++) {
        double began = clock_steady();
        struct rusage usage = run(argv + 2);

        elapsed[i] = (clock_steady() - began) * 1e3;
        cpu[i] = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
        peak = fmax(peak, (double)usage.ru_maxrss * 1024 / 1e6);
    }
    printf("%.1f %.1f %.1f\n", bench_median(elapsed, count), bench_median(cpu, count), peak);
    free(elapsed);
    free(cpu);
    return 0;
}
