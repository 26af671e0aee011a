/* buf.h - a growing string. Running out of memory is remembered, so callers check once. */
#ifndef WARMPOOL_BASE_BUF_H
#define WARMPOOL_BASE_BUF_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Start from {0}. */
struct buf {
    char *data;
    size_t len;
    size_t capacity;
    bool failed;
};

void buf_add(struct buf *buf, const void *data, size_t len);
void buf_puts(struct buf *buf, const char *text);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* The text so far, borrowed; never NULL. */
const char *buf_text(const struct buf *buf);
/* Hand the text over and empty the buffer. NULL if memory ran out at any point. */
char *buf_take(struct buf *buf);
void buf_free(struct buf *buf);

#endif
