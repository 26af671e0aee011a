/* events.c - `warmpool events`: the history, from the store */
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/history.h"
#include "cli/when.h"
#include "wire/report_json.h"

enum {
    OPTION_ARRAY = CLI_OWN_OPTION,
    OPTION_SINCE,
    OPTION_LAST,
    OPTION_FOLLOW,
};

enum {
    LAST_BEFORE_FOLLOWING = 10
};

static const struct cli_syntax syntax = {
    .command = "warmpool events",
    .help =
        "Usage: warmpool events [SUBJECT] [--array ARRAY] [--since TIME] [--last N] [--follow]\n"
        "Show what has happened, oldest first. This works while the daemon is down.\n"
        "SUBJECT is a node name, a VM, a pool, an array or a job id.\n\n"
        "      --array ARRAY  only this node array\n"
        "      --since TIME   a duration ago (30m, 7d), today, yesterday, or a date and\n"
        "                     time in UTC (2025-03-12, 2025-03-12T14:30)\n"
        "      --last N       only the newest N\n"
        "      --follow       show the last 10, then each new event as it comes;\n"
        "                     with --json, one object a line\n",
    .options = (const struct option[]){{"array", required_argument, NULL, OPTION_ARRAY},
                                       {"since", required_argument, NULL, OPTION_SINCE},
                                       {"last", required_argument, NULL, OPTION_LAST},
                                       {"follow", no_argument, NULL, OPTION_FOLLOW},
                                       {0}},
};

struct request {
    struct history_filter filter;
    struct event_query query;
    bool follow;
};

static int read_arguments(struct cli *cli, int argc, char **argv, struct request *request)
{
    struct error err;
    bool limited = false;
    long last = 0;

    for (int option; (option = cli_next_option(cli, &syntax, argc, argv)) != -1;) {
        if (option == OPTION_SINCE
            && when_parse_moment(optarg, clock_wall(), &request->query.since, &err) != 0)
            return cli_usage_error(&syntax, "--since: %s", err.text);
        if (option == OPTION_LAST && !text_to_long(optarg, 1, STORE_EVENT_LIMIT, &last))
            return cli_usage_error(&syntax, "--last: expected a number from 1 to %d, not '%.40s'",
                                   STORE_EVENT_LIMIT, optarg);
        if (option == OPTION_ARRAY)
            request->filter.array = optarg;
        limited |= option == OPTION_SINCE || option == OPTION_LAST;
        request->follow |= option == OPTION_FOLLOW;
    }
    if (optind + 1 < argc)
        return cli_usage_error(&syntax, "unexpected argument '%s'", argv[optind + 1]);
    request->filter.subject = optind < argc ? argv[optind] : NULL;
    if (request->filter.subject && !*request->filter.subject)
        return cli_usage_error(&syntax, "the subject is empty");
    request->query.last = request->follow && !limited ? LAST_BEFORE_FOLLOWING : (size_t)last;
    return EXIT_SUCCESS;
}

static struct json_object *event_to_json(const struct event_row *event)
{
    struct json_object *object = json_object_new_object();
    bool complete = cli_put_time(object, "time", event->time)
                    && cli_put_text(object, "array", event->array)
                    && cli_put_text(object, "subject", event->subject)
                    && cli_put_text(object, "text", event->text)
                    && json_put_member(object, "trouble", json_object_new_boolean(event->trouble));

    return json_keep_if(complete, object);
}

static int print_json_list(const struct event_list *events)
{
    struct json_object *list = json_object_new_array();
    bool complete = true;

    for (size_t i = 0; complete && i < events->count; i++)
        complete = json_put_element(list, event_to_json(&events->items[i]));
    return cli_print_json(json_keep_if(complete, list));
}

static int print_lines(const struct event_list *events, bool json)
{
    for (size_t i = 0; i < events->count; i++) {
        if (!json) {
            history_print(&events->items[i], 0);
            continue;
        }
        struct json_object *object = event_to_json(&events->items[i]);
        const char *line =
            object ? json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
        if (line)
            puts(line);
        json_object_put(object);
        if (!line)
            return cli_print_json(NULL);
    }
    return EXIT_SUCCESS;
}

static int show(const char *path, struct event_query *query, bool json)
{
    struct event_list events = {0};
    struct error err;

    if (history_load(path, query, &events, &err) != 0)
        return cli_fail(&err);
    int status = json ? print_json_list(&events) : print_lines(&events, false);
    if (events.count == 0 && !json)
        log_info("no events match; they are kept for %d days", STORE_EVENT_DAYS);
    event_list_clear(&events);
    return status;
}

/* The store is opened afresh each time, so it does not matter if it is deleted or replaced. */
static int follow(const char *path, struct event_query *query, bool json)
{
    static const struct timespec pause = {.tv_nsec = 500000000};
    int status = EXIT_SUCCESS;
    bool failing = false;

    for (; status == EXIT_SUCCESS; nanosleep(&pause, NULL)) {
        struct event_list events = {0};
        struct error err;
        bool failed = history_load(path, query, &events, &err) != 0;

        if (failed && !failing)
            log_warning("%s; waiting for it", err.text);
        failing = failed;
        query->last = 0;
        status = print_lines(&events, json);
        event_list_clear(&events);
        if (fflush(stdout) != 0)
            return EXIT_FAILURE;
    }
    return status;
}

int cli_events(struct cli *cli, int argc, char **argv)
{
    struct request request = {.query = {.wanted = history_wanted, .context = &request.filter}};
    struct error err;
    int status = read_arguments(cli, argc, argv, &request);

    if (status != EXIT_SUCCESS)
        return status;
    struct config *config = config_load(cli->config_path, CONFIG_WITHOUT_FORMULAS, &err);
    if (!config)
        return cli_fail(&err);
    /* Only a warning, because the history outlives the configuration. */
    if (request.filter.array && config_find_array(config, request.filter.array) < 0)
        log_warning("%s has no array '%s'", config->path, request.filter.array);
    status = (request.follow ? follow : show)(config->store_path, &request.query, cli->json);
    config_destroy(config);
    return status;
}
