/* Commands for jobs. Each reads its job again first, for it may have moved on. */
#include "slurm/private.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

#include "base/log.h"
#include "base/text.h"
#include "slurm/job_text.h"

enum {
    JOB_ID_SIZE = 32
};

/* The plain id of an array's last task would name the whole array. */
static void format_id(const slurm_job_info_t *info, char id[JOB_ID_SIZE])
{
    if (info->array_job_id != 0 && info->array_task_id != NO_VAL)
        text_format(id, JOB_ID_SIZE, "%u_%u", info->array_job_id, info->array_task_id);
    else
        text_format(id, JOB_ID_SIZE, "%u", info->job_id);
}

static int update(const slurm_job_info_t *info, job_desc_msg_t *change, unsigned marks,
                  const char *admin_note)
{
    struct buf text = {0};
    int rc = SLURM_ERROR;

    job_text_compose(&text, info->admin_comment, marks, admin_note);
    buf_add(&text, "", 0);
    JOB_DESC_ID(change) = info->job_id;
    if (!text_equal(buf_text(&text), info->admin_comment ? info->admin_comment : ""))
        change->admin_comment = text.data;
    if (text.failed)
        errno = ENOMEM;
    else
        rc = slurm_update_job(change);
    buf_free(&text);
    return rc;
}

/* The marks and Requeue change in one update, so that no daemon sees one without the other. */
static int set_marks(const slurm_job_info_t *info, const struct job_view *job, unsigned marks)
{
    job_desc_msg_t change;

    slurm_init_job_desc_msg(&change);
    if ((marks ^ job->marks) & MARK_NO_REQUEUE)
        change.requeue = (marks & MARK_NO_REQUEUE) != 0;
    return update(info, &change, marks, job_text_note(NULL, info->admin_comment));
}

static int wake(const slurm_job_info_t *info)
{
    job_desc_msg_t change;

    slurm_init_job_desc_msg(&change);
    JOB_DESC_ID(&change) = info->job_id;
    change.begin_time = time(NULL);
    return slurm_update_job(&change);
}

static int tell(const slurm_job_info_t *info, const struct job_view *job, const char *note)
{
    bool in_comment = job_text_comment_is_free(info->comment);
    char text[REASON_SIZE] = "";
    job_desc_msg_t change;

    if (note[0] != '\0')
        TEXT_FORMAT(text, OUR_PREFIX "%s", note);
    /* The terminal may be gone, and the comment is there in any case. */
    if (note[0] != '\0' && !job->batch)
        (void)slurm_notify_job(info->job_id, text);
    slurm_init_job_desc_msg(&change);
    if (in_comment)
        change.comment = text;
    return update(info, &change, job->marks, in_comment ? "" : note);
}

static int cancel(const slurm_job_info_t *info, const struct job_view *job, const char *id,
                  const char *reason)
{
    char note[REASON_SIZE - sizeof OUR_PREFIX];

    TEXT_FORMAT(note, "cancelled: %s", reason);
    (void)tell(info, job, note);
    return slurm_kill_job2(id, SIGKILL, 0, NULL);
}

static int requeue(char *id)
{
    job_array_resp_msg_t *response = NULL;
    int rc = slurm_requeue2(id, 0, &response);

    /* For an array's task, a refusal comes back as a list of results. */
    for (uint32_t i = 0; response && i < response->job_array_count; i++) {
        if (response->error_code[i] != SLURM_SUCCESS) {
            errno = (int)response->error_code[i];
            rc = SLURM_ERROR;
        }
    }
    if (response)
        slurm_free_job_array_resp(response);
    return rc;
}

static int perform(const struct command *command, const slurm_job_info_t *info,
                   const struct job_view *job)
{
    char id[JOB_ID_SIZE];

    format_id(info, id);
    switch (command->kind) {
    case COMMAND_JOB_MARK:
        return set_marks(info, job, job->marks | command->job.marks);
    case COMMAND_JOB_UNMARK:
        return set_marks(info, job, 0);
    case COMMAND_JOB_SIGNAL:
        return slurm_kill_job2(id, (uint16_t)command->job.signal, job->batch ? KILL_FULL_JOB : 0,
                               NULL);
    case COMMAND_JOB_REQUEUE:
        return requeue(id);
    case COMMAND_JOB_CANCEL:
        return cancel(info, job, id, command->reason);
    case COMMAND_JOB_WAKE:
        return wake(info);
    default:
        return tell(info, job, command->reason);
    }
}

int slurm_act_on_job(const struct command *command, struct error *err)
{
    job_info_msg_t *message = NULL;
    int rc = slurm_load_job(&message, command->job.id, SHOW_ALL | SHOW_LOCAL);

    /* The id of an array brings all of its records. */
    for (uint32_t i = 0; rc == SLURM_SUCCESS && i < message->record_count; i++) {
        const slurm_job_info_t *info = &message->job_array[i];
        struct job_view job;

        slurm_job_basics(info, time(NULL), &job);
        if (job.id == command->job.id && command_suits_job(command, &job))
            rc = perform(command, info, &job);
    }
    int cause = errno;
    slurm_free_job_info_msg(message);
    errno = cause;
    if (rc == SLURM_SUCCESS || cause == ESLURM_INVALID_JOB_ID || cause == ESLURM_ALREADY_DONE)
        return 0;

    struct error failure;
    error_set(&failure, "job %u: cannot %s: %s", command->job.id, command_kind_name(command->kind),
              slurm_strerror(cause));
    /* What follows a mark would end a --no-requeue job that lacks it. */
    if (slurm_unreachable()
        || (command->kind == COMMAND_JOB_MARK && (command->job.marks & MARK_NO_REQUEUE)))
        return error_set(err, "%s", failure.text);
    log_warning("%s", failure.text);
    return 0;
}
