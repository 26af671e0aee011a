#include "formula/number.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"

double formula_number_read(const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);

    if (!plain)
        return NAN;
    double number = strtod_l(text, NULL, plain);
    freelocale(plain);
    return number;
}

struct number_text formula_number_text(double number)
{
    struct number_text result;

    if (isnan(number))
        return (struct number_text){"NaN"};
    if (isinf(number))
        return number > 0 ? (struct number_text){"Infinity"} : (struct number_text){"-Infinity"};

    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    locale_t previous = uselocale(plain);

    TEXT_FORMAT(result.text, "%g", number == 0 ? 0.0 : number); /* never "-0" */
    uselocale(previous);
    if (plain)
        freelocale(plain);
    return result;
}
