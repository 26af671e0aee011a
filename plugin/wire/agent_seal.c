#include "wire/agent_seal.h"

#include <munge.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct agent_seal {
    /* Copied for each use: decoding overwrites a context's cipher and lifetime with the peer's. */
    munge_ctx_t pattern;
    size_t uid_count;
    uid_t uids[];
};

struct agent_seal *agent_seal_create(const char *munge_socket, const uid_t *uids, size_t uid_count,
                                     struct error *err)
{
    struct agent_seal *seal = calloc(1, sizeof *seal + uid_count * sizeof *uids);

    if (seal)
        seal->pattern = munge_ctx_create();
    if (!seal || !seal->pattern
        || (munge_socket
            && munge_ctx_set(seal->pattern, MUNGE_OPT_SOCKET, munge_socket) != EMUNGE_SUCCESS)) {
        agent_seal_destroy(seal);
        error_no_memory(err);
        return NULL;
    }
    for (size_t i = 0; i < uid_count; i++)
        seal->uids[seal->uid_count++] = uids[i];
    return seal;
}

void agent_seal_destroy(struct agent_seal *seal)
{
    if (seal && seal->pattern)
        munge_ctx_destroy(seal->pattern);
    free(seal);
}

static const char *describe(munge_ctx_t context, munge_err_t status)
{
    const char *detail = munge_ctx_strerror(context);

    return detail ? detail : munge_strerror(status);
}

char *agent_seal_wrap(const struct agent_seal *seal, const char *message, struct error *err)
{
    munge_ctx_t context = munge_ctx_copy(seal->pattern);
    char *credential = NULL;
    munge_err_t status;

    if (!context) {
        error_no_memory(err);
        return NULL;
    }
    status = munge_encode(&credential, context, message, (int)strlen(message));
    if (status != EMUNGE_SUCCESS)
        error_set(err, "cannot make a MUNGE credential: %s", describe(context, status));
    munge_ctx_destroy(context);
    return credential;
}

static bool trusts(const struct agent_seal *seal, uid_t uid)
{
    for (size_t i = 0; i < seal->uid_count; i++)
        if (seal->uids[i] == uid)
            return true;
    return false;
}

char *agent_seal_open(const struct agent_seal *seal, const char *credential, struct error *err)
{
    munge_ctx_t context = munge_ctx_copy(seal->pattern);
    void *payload = NULL;
    char *message = NULL;
    munge_err_t status;
    int length = 0;
    uid_t uid;

    if (!context) {
        error_no_memory(err);
        return NULL;
    }
    status = munge_decode(credential, context, &payload, &length, &uid, NULL);
    if (status != EMUNGE_SUCCESS)
        error_set(err, "cannot accept the MUNGE credential: %s", describe(context, status));
    else if (!trusts(seal, uid))
        error_set(err, "the credential is from uid %lu, which is not trusted", (unsigned long)uid);
    else if (length <= 0 || memchr(payload, '\0', (size_t)length))
        error_set(err, "the credential holds no text");
    else if (!(message = strndup(payload, (size_t)length)))
        error_no_memory(err);
    free(payload);
    munge_ctx_destroy(context);
    return message;
}
