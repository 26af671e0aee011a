/* error.h - a failure as a sentence: the action, its subject and the cause */
#ifndef WARMPOOL_BASE_ERROR_H
#define WARMPOOL_BASE_ERROR_H

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

struct error {
    char text[512];
};

/* Each returns -1, so that a caller can write "return error_set(...)". err may be NULL. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Put the formatted text and ": " before what err already says. */
int error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
int error_no_memory(struct error *err);

#endif
