/* Agents live in VM images and are upgraded long after the daemon. So a reader ignores keys that
 * it does not know and has a default for all but a few, and adding a key needs no new version. */
#include "wire/agent_message.h"

#include <json.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/grow.h"
#include "base/text.h"

enum {
    DEPTH_LIMIT = 16,
    TYPE_SIZE = 32,
    NOTICE_LIMIT_SECONDS = 365 * 24 * 3600,
};

static const char report_type[] = "warmpool.report";
static const char *const reply_types[] = {
    [AGENT_REPLY_ORDER] = "warmpool.order",
    [AGENT_REPLY_ASK_AGAIN] = "warmpool.ask-again",
    [AGENT_REPLY_REFUSAL] = "warmpool.refusal",
};

/* A message being written or read. The first failure is kept, so callers check once. */
struct message {
    json_object *root;
    struct error *err;
    bool failed;
};

static void put(struct message *message, const char *key, json_object *value)
{
    if (!message->root || !value || json_object_object_add(message->root, key, value) != 0) {
        json_object_put(value);
        message->failed = true;
    }
}

static struct message begin_writing(const char *type, const char *nonce)
{
    struct message message = {.root = json_object_new_object()};

    put(&message, "version", json_object_new_int(AGENT_PROTOCOL_VERSION));
    put(&message, "type", json_object_new_string(type));
    put(&message, "nonce", json_object_new_string(nonce));
    return message;
}

static char *finish_writing(struct message *message)
{
    const char *text = json_object_to_json_string_ext(message->root, JSON_C_TO_STRING_PLAIN);
    char *copy = text && !message->failed ? strdup(text) : NULL;

    json_object_put(message->root);
    return copy;
}

static json_object *write_signals(const struct agent_report *report)
{
    json_object *list = json_object_new_array();

    for (size_t i = 0; list && i < report->signal_count; i++) {
        struct message item = {.root = json_object_new_object()};

        put(&item, "job", json_object_new_int64(report->signals[i].job));
        put(&item, "signal", json_object_new_int(report->signals[i].signal));
        if (item.failed || json_object_array_add(list, item.root) != 0) {
            json_object_put(item.root);
            json_object_put(list);
            return NULL;
        }
    }
    return list;
}

char *agent_report_write(const struct agent_report *report, const char *nonce)
{
    struct message message = begin_writing(report_type, nonce);

    put(&message, "pool", json_object_new_string(report->pool));
    put(&message, "vm", json_object_new_string(report->vm));
    put(&message, "boot_id", json_object_new_string(report->boot_id));
    put(&message, "name", json_object_new_string(report->name));
    put(&message, "start", json_object_new_int64(report->start));
    put(&message, "cpus", json_object_new_int(report->cpus));
    put(&message, "memory_mb", json_object_new_int64(report->memory_mb));
    if (report->cpu_use >= 0)
        put(&message, "cpu_use", json_object_new_double(report->cpu_use));
    if (report->evicting) {
        put(&message, "evicting", json_object_new_boolean(true));
        put(&message, "evicted_in", json_object_new_double(report->evicted_in));
        put(&message, "signals", write_signals(report));
    }
    return finish_writing(&message);
}

char *agent_reply_write(const struct agent_reply *reply, const char *nonce)
{
    struct message message = begin_writing(reply_types[reply->kind], nonce);

    if (reply->kind == AGENT_REPLY_ORDER) {
        put(&message, "name", json_object_new_string(reply->order.name));
        put(&message, "start", json_object_new_int64(reply->order.start));
        put(&message, "vm_size", json_object_new_string(reply->order.vm_size));
        put(&message, "spot", json_object_new_boolean(reply->order.spot));
    } else if (reply->kind == AGENT_REPLY_REFUSAL) {
        put(&message, "reason", json_object_new_string(reply->reason));
    }
    return finish_writing(&message);
}

static void reject(struct message *message, const char *key, const char *problem)
{
    if (!message->failed)
        error_set(message->err, "the message's \"%s\" %s", key, problem);
    message->failed = true;
}

/* NULL when the key is absent or rejected. */
static json_object *get(struct message *message, const char *key, json_type type)
{
    json_object *value = json_object_object_get(message->root, key);

    if (!value || json_object_is_type(value, type)
        || (type == json_type_double && json_object_is_type(value, json_type_int)))
        return value;
    reject(message, key, "has the wrong type");
    return NULL;
}

static double get_number(struct message *message, const char *key, json_type type, double low,
                         double high)
{
    json_object *value = get(message, key, type);
    double number = json_object_get_double(value);

    if (number >= low && number <= high)
        return number;
    reject(message, key, value ? "is out of range" : "is missing");
    return low;
}

/* These end up in logs, in a command line and in a file of KEY=VALUE lines. */
static void get_text(struct message *message, const char *key, char *to, size_t size)
{
    json_object *value = get(message, key, json_type_string);
    const char *text = json_object_get_string(value);

    for (int i = 0; i < json_object_get_string_len(value); i++)
        if ((unsigned char)text[i] < ' ' || text[i] == '\x7f')
            reject(message, key, "holds a control character");
    if (!text_copy(to, size, text))
        reject(message, key, "is too long");
}

static void need_text(struct message *message, const char *key, char *to, size_t size)
{
    get_text(message, key, to, size);
    if (!*to)
        reject(message, key, "is missing");
}

static bool get_flag(struct message *message, const char *key)
{
    return json_object_get_boolean(get(message, key, json_type_boolean));
}

static json_object *parse_object(const char *text)
{
    json_tokener *tokener = json_tokener_new_ex(DEPTH_LIMIT);
    size_t length = strlen(text);
    json_object *root = NULL;

    if (!tokener)
        return NULL;
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    if (length <= AGENT_BODY_LIMIT)
        root = json_tokener_parse_ex(tokener, text, (int)length + 1);
    json_tokener_free(tokener);
    if (json_object_is_type(root, json_type_object))
        return root;
    json_object_put(root);
    return NULL;
}

static struct message begin_reading(const char *text, char type[TYPE_SIZE],
                                    char nonce[AGENT_NONCE_SIZE], struct error *err)
{
    struct message message = {.root = parse_object(text), .err = err};

    if (!message.root) {
        error_set(err, "the message is not a JSON object");
        message.failed = true;
    }
    if (get_number(&message, "version", json_type_int, 1, INT_MAX) > AGENT_PROTOCOL_VERSION)
        reject(&message, "version", "is newer than this program; upgrade it");
    need_text(&message, "type", type, TYPE_SIZE);
    need_text(&message, "nonce", nonce, AGENT_NONCE_SIZE);
    return message;
}

static int finish_reading(struct message *message)
{
    json_object_put(message->root);
    return message->failed ? -1 : 0;
}

static void read_signals(struct message *message, struct agent_report *report)
{
    json_object *list = get(message, "signals", json_type_array);
    size_t count = list ? json_object_array_length(list) : 0;

    if (count > EVICT_SIGNAL_LIMIT)
        reject(message, "signals", "is too long");
    if (count == 0 || message->failed)
        return;
    report->signals = calloc(count, sizeof *report->signals);
    if (!report->signals) {
        reject(message, "signals", "does not fit in memory");
        return;
    }
    report->signal_count = count;
    for (size_t i = 0; i < count && !message->failed; i++) {
        struct message item = {.root = json_object_array_get_idx(list, i), .err = message->err};

        report->signals[i].job = (uint32_t)get_number(&item, "job", json_type_int, 1, UINT32_MAX);
        report->signals[i].signal = (int)get_number(&item, "signal", json_type_int, 1, NSIG - 1);
        message->failed = item.failed;
    }
}

int agent_report_read(const char *text, struct agent_report *report, char nonce[AGENT_NONCE_SIZE],
                      struct error *err)
{
    char type[TYPE_SIZE];
    struct message message = begin_reading(text, type, nonce, err);

    *report = (struct agent_report){.cpu_use = -1};
    if (!text_equal(type, report_type))
        reject(&message, "type", "is not that of a report");
    need_text(&message, "pool", report->pool, sizeof report->pool);
    need_text(&message, "vm", report->vm, sizeof report->vm);
    need_text(&message, "boot_id", report->boot_id, sizeof report->boot_id);
    get_text(&message, "name", report->name, sizeof report->name);
    report->start = (uint32_t)get_number(&message, "start", json_type_int, 0, UINT32_MAX);
    report->cpus = (int)get_number(&message, "cpus", json_type_int, 0, INT_MAX);
    report->memory_mb = (long)get_number(&message, "memory_mb", json_type_int, 0, INT_MAX);
    if (get(&message, "cpu_use", json_type_double))
        report->cpu_use = get_number(&message, "cpu_use", json_type_double, -1, 1);
    report->evicting = get_flag(&message, "evicting");
    if (report->evicting) {
        report->evicted_in = get_number(&message, "evicted_in", json_type_double,
                                        -NOTICE_LIMIT_SECONDS, NOTICE_LIMIT_SECONDS);
        read_signals(&message, report);
    }
    if (message.failed) {
        free(report->signals);
        *report = (struct agent_report){0};
    }
    return finish_reading(&message);
}

static void read_order(struct message *message, struct agent_order *order)
{
    /* An empty name stops slurmd, so it has to be said, not left out. */
    if (!get(message, "name", json_type_string))
        reject(message, "name", "is missing");
    get_text(message, "name", order->name, sizeof order->name);
    if (strchr(order->name, ' ') || order->name[0] == '-')
        reject(message, "name", "is not a node name");
    order->start = (uint32_t)get_number(message, "start", json_type_int, 0, UINT32_MAX);
    get_text(message, "vm_size", order->vm_size, sizeof order->vm_size);
    order->spot = get_flag(message, "spot");
}

int agent_reply_read(const char *text, const char *nonce, struct agent_reply *reply,
                     struct error *err)
{
    char type[TYPE_SIZE];
    char echo[AGENT_NONCE_SIZE];
    struct message message = begin_reading(text, type, echo, err);
    size_t kind = 0;

    while (kind < COUNT_OF(reply_types) && !text_equal(type, reply_types[kind]))
        kind++;
    *reply = (struct agent_reply){.kind = AGENT_REPLY_ASK_AGAIN};
    if (kind == COUNT_OF(reply_types))
        reject(&message, "type", "is not that of a reply");
    else
        reply->kind = (enum agent_reply_kind)kind;
    if (!text_equal(echo, nonce))
        reject(&message, "nonce", "belongs to another report");
    if (reply->kind == AGENT_REPLY_ORDER)
        read_order(&message, &reply->order);
    else if (reply->kind == AGENT_REPLY_REFUSAL)
        get_text(&message, "reason", reply->reason, sizeof reply->reason);
    return finish_reading(&message);
}
