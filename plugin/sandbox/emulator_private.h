/* emulator_private.h - what the emulator's files share */
#ifndef WARMPOOL_SANDBOX_EMULATOR_PRIVATE_H
#define WARMPOOL_SANDBOX_EMULATOR_PRIVATE_H

#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <json-c/json.h>

#include "sandbox/emulator.h"

enum {
    EMULATOR_KEY_LIMIT = 256, /* bytes, decoded */
    EMULATOR_TIME_SIZE = 48,
};

struct http_faults {
    int error_percent;
    int replies_to_lose;
    int pages_to_fail;
    double throttled_until;
};

struct emulator {
    struct batch *model;
    struct evhttp *server;
    struct event *timer;
    struct rng rng;
    char endpoint[EMULATOR_URL_SIZE / 2];
    char account[POOL_ID_SIZE];
    unsigned char key[EMULATOR_KEY_LIMIT];
    size_t key_size;
    int page_size;
    double started_at;
    long requests; /* to Batch; the VMs' polling for events is not counted */
    struct http_faults faults;
    int events_incarnation;
    double events_digest;
};

/* One request, and the reply being prepared for it. */
struct exchange {
    struct emulator *emulator;
    struct evhttp_request *request;
    const char *path;
    struct evkeyvalq query;
    size_t pool; /* the one the path names, if any */
    int status;
    struct json_object *reply; /* owned; NULL for no body */
};

/* emulator_reply.c */
const char *exchange_header(const struct exchange *exchange, const char *name);
const char *exchange_parameter(const struct exchange *exchange, const char *name);
void exchange_add_header(struct exchange *exchange, const char *name, const char *value);
/* Replace the reply with an error in Batch's shape. Gives -1. */
int exchange_fail(struct exchange *exchange, int status, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
void exchange_send(struct exchange *exchange);
void exchange_drop(struct exchange *exchange);
void emulator_iso_time(double time, char text[EMULATOR_TIME_SIZE]);
void emulator_http_time(double time, char text[EMULATOR_TIME_SIZE]);
void emulator_put_text(struct json_object *object, const char *key, const char *text);
void emulator_put_count(struct json_object *object, const char *key, long count);
void emulator_put_flag(struct json_object *object, const char *key, bool flag);
/* Each adds an empty container and gives it, borrowed. */
struct json_object *emulator_put_array(struct json_object *object, const char *key);
struct json_object *emulator_append_object(struct json_object *array);

/* Each of the rest that takes an exchange gives 0, or the -1 of exchange_fail(). */

/* emulator_auth.c */
int emulator_set_key(struct emulator *emulator, const char *base64, struct error *err);
int emulator_authenticate(struct exchange *exchange);

/* emulator_read.c */
int emulator_get_pools(struct exchange *exchange);
int emulator_get_pool(struct exchange *exchange);
int emulator_get_nodes(struct exchange *exchange);

/* emulator_change.c */
int emulator_post_resize(struct exchange *exchange);
int emulator_post_stop(struct exchange *exchange);
int emulator_post_remove(struct exchange *exchange);

/* emulator_metadata.c */
#define EMULATOR_VM_PREFIX "/vm/"
void emulator_serve_metadata(struct exchange *exchange);

#endif
