#include "wire/agent_hosts.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "wire/agent_json.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_."

enum {
    REST_LIMIT_SECONDS = 3600,
};

static const char request_type[] = "warmpool.hosts-request";
static const char page_type[] = "warmpool.hosts";
static const double change_limit = 1e15; /* exact as a double */

bool host_entry_is_valid(const struct host_entry *entry)
{
    struct in6_addr binary;

    return entry->name[0] && !entry->name[strspn(entry->name, NAME_CHARACTERS)]
           && strcasecmp(entry->name, "localhost") != 0
           && (!entry->address[0] || inet_pton(AF_INET, entry->address, &binary) == 1
               || inet_pton(AF_INET6, entry->address, &binary) == 1);
}

static void put_position(struct message *message, const struct hosts_position *position)
{
    message_put(message, "epoch", json_object_new_string(position->epoch));
    message_put(message, "change", json_object_new_int64(position->change));
}

static void get_position(struct message *message, struct hosts_position *position)
{
    message_get_text(message, "epoch", position->epoch, sizeof position->epoch);
    position->change =
        (int64_t)message_get_number(message, "change", json_type_int, 0, change_limit);
}

char *hosts_request_write(const struct hosts_request *request, const char *nonce)
{
    struct message message = message_begin_writing(request_type, nonce);

    message_put(&message, "pool", json_object_new_string(request->pool));
    put_position(&message, &request->seen);
    message_put(&message, "wait", json_object_new_boolean(request->wait));
    return message_finish_writing(&message);
}

char *hosts_page_write(const struct hosts_page *page, const char *nonce)
{
    struct message message = message_begin_writing(page_type, nonce);
    struct message hosts = {.root = json_object_new_object()};

    put_position(&message, &page->reached);
    message_put(&message, "more", json_object_new_boolean(page->more));
    message_put(&message, "settled", json_object_new_boolean(page->settled));
    message_put(&message, "rest", json_object_new_int(page->rest));
    for (size_t i = 0; i < page->count; i++)
        message_put(&hosts, page->entries[i].name,
                    json_object_new_string(page->entries[i].address));
    message_put(&message, "hosts", hosts.root);
    message.failed |= hosts.failed;
    return message_finish_writing(&message);
}

bool hosts_is_request(const char *text)
{
    char type[MESSAGE_TYPE_SIZE];
    char nonce[AGENT_NONCE_SIZE];
    struct message message = message_begin_reading(text, type, nonce, NULL);

    return message_finish_reading(&message) == 0 && text_equal(type, request_type);
}

int hosts_request_read(const char *text, struct hosts_request *request,
                       char nonce[AGENT_NONCE_SIZE], struct error *err)
{
    char type[MESSAGE_TYPE_SIZE];
    struct message message = message_begin_reading(text, type, nonce, err);

    if (!text_equal(type, request_type))
        message_reject(&message, "type", "is not that of a request for hosts");
    message_get_text(&message, "pool", request->pool, sizeof request->pool);
    get_position(&message, &request->seen);
    request->wait = message_get_flag(&message, "wait");
    return message_finish_reading(&message);
}

static void read_entries(struct message *message, struct hosts_page *page)
{
    struct message hosts = {.root = message_get(message, "hosts", json_type_object)};

    if (!hosts.root || message->failed)
        return;
    page->entries =
        calloc((size_t)json_object_object_length(hosts.root) + 1, sizeof *page->entries);
    if (!page->entries) {
        message_reject(message, "hosts", "does not fit in memory");
        return;
    }
    struct json_object_iterator at = json_object_iter_begin(hosts.root);
    struct json_object_iterator end = json_object_iter_end(hosts.root);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        struct host_entry *entry = &page->entries[page->count++];
        const char *name = json_object_iter_peek_name(&at);

        message_get_text(&hosts, name, entry->address, sizeof entry->address);
        if (hosts.failed || !TEXT_COPY(entry->name, name) || !host_entry_is_valid(entry))
            message_reject(message, "hosts", "holds something other than names and addresses");
    }
}

int hosts_page_read(const char *text, const char *nonce, struct hosts_page *page, struct error *err)
{
    char type[MESSAGE_TYPE_SIZE];
    char echo[AGENT_NONCE_SIZE];
    struct message message = message_begin_reading(text, type, echo, err);

    *page = (struct hosts_page){0};
    if (!text_equal(type, page_type))
        message_reject(&message, "type", "is not that of a list of hosts");
    if (!text_equal(echo, nonce))
        message_reject(&message, "nonce", "belongs to another request");
    get_position(&message, &page->reached);
    page->more = message_get_flag(&message, "more");
    page->settled = message_get_flag(&message, "settled");
    page->rest = (int)message_get_number(&message, "rest", json_type_int, 0, REST_LIMIT_SECONDS);
    read_entries(&message, page);
    if (message.failed) {
        free(page->entries);
        *page = (struct hosts_page){0};
    }
    return message_finish_reading(&message);
}
