#include "control/holds.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "control/demand.h"
#include "control/emit.h"
#include "control/names.h"

enum {
    /* Queued jobs whose excluded names are looked at in one step; each costs a pass over all. */
    FUSSY_JOB_LIMIT = 16,
};

/* The last three are in the order in which they get a share of the limit. */
enum standing {
    STANDING_UNUSABLE,
    STANDING_IN_USE,
    STANDING_OPEN,      /* powered down, and Slurm may allocate it */
    STANDING_SUSPENDED, /* waits for us to resume it */
    STANDING_HELD,
};

static enum standing standing_of(const struct controller *c, const struct name *name)
{
    const struct name_view *view = name->view;

    if (!view->listed || name->step.failing || name_quarantined(c, name))
        return STANDING_UNUSABLE;
    if (name->step.waiting)
        return demand_includes_name(name) ? STANDING_IN_USE : STANDING_UNUSABLE;
    if (name_view_foreign(view))
        return view->allocated ? STANDING_IN_USE : STANDING_UNUSABLE;
    if (view->power == NAME_STARTING || view->power == NAME_ON)
        return name->vm && !view->down ? STANDING_IN_USE : STANDING_UNUSABLE;
    /* Until its old slurmd has stopped, a new one must not start. */
    if (name->vm && (view->power == NAME_STOPPING || view->down || view->drained))
        return name->vm->agent.heard && name->vm->agent.hung_up_at == 0 && !name->vm->condemned
                   ? STANDING_IN_USE
                   : STANDING_UNUSABLE;
    if (view->drained)
        return STANDING_HELD;
    return view->power == NAME_STOPPING || view->down ? STANDING_SUSPENDED : STANDING_OPEN;
}

static void require_names_not_excluded(struct controller *c, struct array *array,
                                       const struct job_view *job)
{
    bool *excluded = step_space(c, c->config->names.count, sizeof *excluded);
    int needed = job->nodes - (int)job->names.count;

    if (!excluded)
        return;
    for (size_t i = 0; i < job->excluded.count; i++)
        excluded[job->excluded.items[i]] = true;
    FOR_EACH_NAME (name, array) {
        if (needed > 0 && !excluded[name->index] && standing_of(c, name) != STANDING_UNUSABLE) {
            name->step.required = true;
            needed--;
        }
    }
    free(excluded);
}

static void find_required_names(struct controller *c, struct array *array)
{
    int fussy = 0;

    for (size_t j = 0; j < c->slurm->jobs.count; j++) {
        const struct job_view *job = &c->slurm->jobs.items[j];

        if (job->phase != PHASE_QUEUED || job->names.count + job->excluded.count == 0
            || job->nodes > array->limit || !demand_includes(c, array, job))
            continue;
        for (size_t i = 0; i < job->names.count; i++)
            c->names[job->names.items[i]].step.required = true;
        if (job->excluded.count > 0 && fussy++ < FUSSY_JOB_LIMIT)
            require_names_not_excluded(c, array, job);
    }
}

static void open_name(struct controller *c, const struct name *name, enum standing standing)
{
    if (standing == STANDING_SUSPENDED)
        emit_for_name(c, COMMAND_RESUME, name, "it has no VM any more");
    else if (standing == STANDING_HELD)
        emit_for_name(c, COMMAND_RESUME, name,
                      name->step.required ? "a job requires this name" : "it can have a VM again");
}

static void hold_name(struct controller *c, const struct name *name, const char *reason)
{
    const struct name_view *view = name->view;

    name->array->held++;
    if (!view->drained || !text_starts_with(view->reason, OUR_PREFIX)
        || !text_equal(view->reason + strlen(OUR_PREFIX), reason))
        emit_for_name(c, COMMAND_HOLD, name, reason);
}

void holds_update(struct controller *c, struct array *array)
{
    struct command wording = {0};
    int room = array->limit;

    /* Compared with Slurm's copy, so cut and cleaned as a command's reason is. */
    TEXT_COPY(wording.reason, array->limit_reason);
    text_make_printable(wording.reason);
    array->held = 0;
    if (room < (int)array->name_count)
        find_required_names(c, array);
    FOR_EACH_NAME (name, array) {
        enum standing standing = standing_of(c, name);

        if (standing == STANDING_IN_USE || (standing > STANDING_IN_USE && name->step.required)) {
            open_name(c, name, standing);
            room--;
        }
    }
    for (enum standing standing = STANDING_OPEN; standing <= STANDING_HELD; standing++) {
        FOR_EACH_NAME (name, array) {
            if (name->step.required || standing_of(c, name) != standing)
                continue;
            if (room-- > 0)
                open_name(c, name, standing);
            else
                hold_name(c, name, wording.reason);
        }
    }
}
