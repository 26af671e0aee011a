/* formula_eval.c - warmpool formula eval */
#include <float.h>
#include <json.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/textfile.h"
#include "cli/cmd_formula.h"
#include "cli/formula_input.h"
#include "formula/results.h"

enum {
    /* Far above a formula's own limit, so that passing that one gets Batch's error. */
    FILE_LIMIT = 16 << 20,
    CONTEXT_COLUMNS = 60, /* shown on each side of an error */
    OPTION_INPUT = CLI_OWN_OPTION,
};

static const struct cli_syntax syntax = {
    .command = "warmpool formula eval",
    .help = "Usage: warmpool formula eval FILE [--input CASE.json] [--json]\n"
            "Evaluate the formula in FILE once and print its variables. This needs no\n"
            "configuration and changes nothing. Either file may be - for standard input.\n"
            "\n"
            "      --input FILE   the time, pool sizes and samples (default: the present,\n"
            "                     an empty pool and no samples), such as\n"
            "                       {\"now\": \"2025-03-12T14:30:00Z\",\n"
            "                        \"variables\": {\"$TargetDedicatedNodes\": 2},\n"
            "                        \"samples\": {\"$PendingTasks\": [4, null, 7]}}\n"
            "                     Samples are 30 s apart, oldest first; null is a lost one.\n",
    .options = (const struct option[]){{"input", required_argument, NULL, OPTION_INPUT}, {0}},
};

static bool is_standard_input(const char *path)
{
    return path && text_equal(path, "-");
}

static const char *shown_name(const char *path)
{
    return is_standard_input(path) ? "<stdin>" : path;
}

static char *read_file(const char *path, struct error *err)
{
    if (is_standard_input(path))
        return textfile_read_stream(stdin, shown_name(path), FILE_LIMIT, err);
    return textfile_read(path, FILE_LIMIT, err);
}

static int read_input(const char *path, struct formula_input *input, struct error *err)
{
    char *text = read_file(path, err);
    int rc = text ? 0 : -1;

    if (text && formula_input_parse(input, text, err) < 0)
        rc = error_prefix(err, "%s", shown_name(path));
    free(text);
    return rc;
}

/* With the fewest digits that read back the same. JSON has no NaN or infinity: they are null. */
static struct json_object *number_json(double number)
{
    char text[32];

    if (!isfinite(number))
        return NULL;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        TEXT_FORMAT(text, "%.*g", digits, number == 0 ? 0.0 : number);
        if (strtod(text, NULL) == number)
            break;
    }
    return json_object_new_double_s(number, text);
}

static struct json_object *variable_json(const struct formula_variable *variable)
{
    const struct formula_value *value = &variable->value;

    if (value->type == FORMULA_DOUBLE)
        return number_json(value->number);
    if (value->type != FORMULA_VECTOR)
        return json_object_new_string(variable->text);

    struct json_object *list = json_object_new_array();
    for (size_t i = 0; list && i < value->count; i++)
        json_object_array_add(list, number_json(value->items[i]));
    return list;
}

/* The new member, which parent owns; NULL when memory has run out. */
static struct json_object *add_object(struct json_object *parent, const char *key)
{
    struct json_object *object = parent ? json_object_new_object() : NULL;

    if (object && json_object_object_add(parent, key, object) < 0) {
        json_object_put(object);
        return NULL;
    }
    return object;
}

static struct json_object *add_error(struct json_object *document, const char *code,
                                     const char *message, const char *detail)
{
    struct json_object *error = add_object(document, "error");

    if (error) {
        json_object_object_add(error, "code", json_object_new_string(code));
        json_object_object_add(error, "message", json_object_new_string(message));
        json_object_object_add(error, "detail", json_object_new_string(detail));
    }
    return error;
}

static struct json_object *results_json(const struct formula_results *results)
{
    const struct formula_error *failure = &results->error;
    struct json_object *document = json_object_new_object();

    if (!document)
        return NULL;
    json_object_object_add(document, "results", json_object_new_string(results->text));

    struct json_object *variables = add_object(document, "variables");
    for (size_t i = 0; variables && i < results->variable_count; i++)
        json_object_object_add(variables, results->variables[i].name,
                               variable_json(&results->variables[i]));

    struct json_object *error =
        results->failed ? add_error(document, failure->code, failure->message, failure->detail)
                        : NULL;
    if (error) {
        json_object_object_add(error, "line", json_object_new_int(failure->line));
        json_object_object_add(error, "column", json_object_new_int(failure->column));
    }
    return document;
}

static const char *find_line(const char *text, int line)
{
    for (; line > 1 && *text; line--) {
        text += strcspn(text, "\r\n");
        text += text_starts_with(text, "\r\n") ? 2 : *text != '\0';
    }
    return text;
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

/* The line with a caret under it; of a long line, only the part around the column. */
static void show_source(const char *line, int column)
{
    int first = column > CONTEXT_COLUMNS ? column - CONTEXT_COLUMNS : 1;
    const char *lead = first > 1 ? "..." : "";
    int at = 0;

    fprintf(stderr, "    %s", lead);
    for (; *line && *line != '\n' && *line != '\r'; line++) {
        at += starts_character(*line);
        if (at > column + CONTEXT_COLUMNS) {
            fputs("...", stderr);
            break;
        }
        if (at >= first)
            fputc((unsigned char)*line < ' ' || *line == '\x7f' ? ' ' : *line, stderr);
    }
    fprintf(stderr, "\n    %*s^\n", (int)strlen(lead) + column - first, "");
}

static void show_error(const char *name, const char *text, const struct formula_error *error)
{
    const char *after_position = strstr(error->detail, ": ");

    fprintf(stderr, "%s:%d:%d: error: %s [%s]\n", name, error->line, error->column,
            after_position ? after_position + 2 : error->detail, error->code);
    show_source(find_line(text, error->line), error->column);
}

static int report(const struct cli *cli, const char *path, const char *text,
                  const struct formula_results *results)
{
    int status = results->failed ? EXIT_FAILURE : EXIT_SUCCESS;

    if (cli->json)
        return cli_print_json(results_json(results)) == EXIT_SUCCESS ? status : EXIT_FAILURE;
    if (results->failed) {
        show_error(shown_name(path), text, &results->error);
        return status;
    }
    for (size_t i = 0; i < results->variable_count; i++)
        printf("%s=%s\n", results->variables[i].name, results->variables[i].text);
    return status;
}

static int report_unusable(const struct cli *cli, const struct error *err)
{
    if (cli->json) {
        struct json_object *document = json_object_new_object();

        add_error(document, "InvalidInput", "The formula or its input could not be read.",
                  err->text);
        cli_print_json(document);
    }
    return cli_fail(err);
}

static int evaluate_file(const struct cli *cli, const char *path, const char *input_path)
{
    struct formula_input input = formula_input_empty(clock_wall());
    struct formula_results *results = NULL;
    struct error err;
    char *text = read_file(path, &err);

    if (text && (!input_path || read_input(input_path, &input, &err) == 0)) {
        results = formula_results_create(text, &input);
        if (!results)
            error_no_memory(&err);
    }

    int status = results ? report(cli, path, text, results) : report_unusable(cli, &err);
    formula_results_destroy(results);
    formula_input_free(&input);
    free(text);
    return status;
}

int cli_formula_eval(struct cli *cli, int argc, char **argv)
{
    const char *input_path = NULL;

    while (cli_next_option(cli, &syntax, argc, argv) == OPTION_INPUT)
        input_path = optarg;
    if (optind >= argc)
        return cli_usage_error(&syntax, "a formula file is needed, or - for standard input");
    if (optind + 1 < argc)
        return cli_usage_error(&syntax, "unexpected argument '%s'", argv[optind + 1]);
    if (is_standard_input(argv[optind]) && is_standard_input(input_path))
        return cli_usage_error(&syntax, "only one of the two files can be standard input");
    return evaluate_file(cli, argv[optind], input_path);
}
