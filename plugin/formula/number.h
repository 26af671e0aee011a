/* number.h - doubles to and from text, with a decimal point whatever the locale */
#ifndef WARMPOOL_FORMULA_NUMBER_H
#define WARMPOOL_FORMULA_NUMBER_H

struct number_text {
    char text[32];
};

/* The number that text starts with; NAN when memory runs out. */
double formula_number_read(const char *text);
/* Six significant digits, as Batch prints it. */
struct number_text formula_number_text(double number);

#endif
