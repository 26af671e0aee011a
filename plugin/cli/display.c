#include "cli/display.h"

#include <libsmartcols.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"

enum {
    SHORT_ID_HEAD = 14, /* "tvmps_" and eight digits of the hash */
    SHORT_ID_TAIL = 4,
};

struct vm_id_text display_vm_id(const char *id)
{
    struct vm_id_text shown;

    if (!TEXT_COPY(shown.text, id))
        TEXT_FORMAT(shown.text, "%.*s..%s", SHORT_ID_HEAD, id, id + strlen(id) - SHORT_ID_TAIL);
    return shown;
}

struct span_text display_span(double seconds)
{
    struct span_text span;
    long whole = seconds > 0 && seconds < 1e12 ? (long)seconds : 0;

    if (whole < 60)
        TEXT_FORMAT(span.text, "%lds", whole);
    else if (whole < 3600)
        TEXT_FORMAT(span.text, "%ldm%02lds", whole / 60, whole % 60);
    else if (whole < 86400)
        TEXT_FORMAT(span.text, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
    else
        TEXT_FORMAT(span.text, "%ldd%02ldh", whole / 86400, whole / 3600 % 24);
    return span;
}

/* The length of the UTF-8 character that starts here, or 0. mbrtowc would depend on the locale. */
static int character_length(const unsigned char *at)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};

    if (*at < 0xc0 || *at > 0xf4)
        return *at < 0x80;
    int length = 2 + (*at >= 0xe0) + (*at >= 0xf0);
    unsigned code = *at & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void display_clean(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at;) {
        int length = character_length(at);

        if (length == 0)
            *at = '?';
        at += length;
    }
    text_make_printable(text);
}

void table_begin(struct table *table, const char *const *headings)
{
    *table = (struct table){.columns = scols_new_table()};
    /* Fitted to a narrow terminal, the table would lose columns without a word. */
    table->failed =
        !table->columns || scols_table_set_termforce(table->columns, SCOLS_TERMFORCE_NEVER) != 0;
    for (; !table->failed && *headings; headings++) {
        bool right = **headings == '>';

        table->failed = !scols_table_new_column(table->columns, *headings + right, 0,
                                                right ? SCOLS_FL_RIGHT : 0);
    }
}

void table_cell(struct table *table, const char *format, ...)
{
    char text[512];
    va_list args;

    if (table->failed)
        return;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (table->next_column == 0)
        table->line = scols_table_new_line(table->columns, NULL);
    table->failed =
        !table->line || scols_line_set_data(table->line, table->next_column, *text ? text : "-");
    table->next_column = (table->next_column + 1) % scols_table_get_ncols(table->columns);
}

int table_print(struct table *table)
{
    bool printed = !table->failed && scols_print_table(table->columns) == 0;

    scols_unref_table(table->columns);
    if (!printed)
        log_error("cannot print the table: out of memory");
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
