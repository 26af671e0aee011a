/* value.h - what an expression yields */
#ifndef WARMPOOL_FORMULA_VALUE_H
#define WARMPOOL_FORMULA_VALUE_H

#include <stddef.h>
#include <stdint.h>

enum formula_type {
    FORMULA_DOUBLE,
    FORMULA_VECTOR,
    FORMULA_STRING,
    FORMULA_TIMESTAMP,
    FORMULA_INTERVAL,
};

/* Values own nothing and never change, so they are copied freely. */
struct formula_value {
    enum formula_type type;
    union {
        double number;
        struct {
            const double *items;
            size_t count;
        };
        const char *string;
        int64_t ticks; /* of 100 ns; a timestamp counts them from the epoch */
    };
};

static inline struct formula_value formula_double(double number)
{
    return (struct formula_value){.type = FORMULA_DOUBLE, .number = number};
}

static inline struct formula_value formula_vector(const double *items, size_t count)
{
    return (struct formula_value){.type = FORMULA_VECTOR, .items = items, .count = count};
}

static inline struct formula_value formula_string(const char *string)
{
    return (struct formula_value){.type = FORMULA_STRING, .string = string};
}

static inline struct formula_value formula_timestamp(int64_t ticks)
{
    return (struct formula_value){.type = FORMULA_TIMESTAMP, .ticks = ticks};
}

static inline struct formula_value formula_interval(int64_t ticks)
{
    return (struct formula_value){.type = FORMULA_INTERVAL, .ticks = ticks};
}

/* Batch's name for it, such as "doubleVec"; static. */
const char *formula_type_name(enum formula_type type);

#endif
