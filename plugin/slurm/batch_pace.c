#include "slurm/batch_pace.h"

#include <math.h>

enum {
    FREE_BATCHES = 25, /* a rebind takes about four */
    FREE_REPEATS = 50,
};

static const double steady_interval = 0.2;
/* The same batch again and again means that Slurm keeps refusing it. */
static const double refused_interval = 1;

static uint64_t hash(const struct command *commands, size_t count)
{
    uint64_t sum = 0;

    for (const struct command *command = commands; command < commands + count; command++) {
        uint64_t subject =
            command_is_for_name(command->kind) ? command->name.index : command->job.id;

        sum = sum * 1000003 + subject * COMMAND_KINDS + command->kind + 1;
    }
    return sum;
}

void batch_pace_note(struct batch_pace *pace, const struct command *commands, size_t count,
                     double now)
{
    uint64_t batch = count > 0 ? hash(commands, count) : 0;

    pace->repeats = count > 0 && batch == pace->last ? pace->repeats + 1 : 0;
    pace->last = batch;
    if (count > 0)
        pace->paid_off_at = fmax(pace->paid_off_at, now) + steady_interval;
}

double batch_pace_pause(const struct batch_pace *pace, double now)
{
    if (pace->repeats >= FREE_REPEATS)
        return refused_interval;
    return fmax(0, pace->paid_off_at - FREE_BATCHES * steady_interval - now);
}
