#include "support/phrase.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct phrase count_phrase(double count)
{
    struct phrase digits = phrase("%.0f", fmin(count, 1e30)), result = {0};
    for (size_t i = 0, used = 0, length = strlen(digits.text); i < length; i++) {
        if (i && (length - i) % 3 == 0)
            result.text[used++] = ',';
        result.text[used++] = digits.text[i];
    }
    return result;
}

struct phrase number_phrase(double value)
{
    if (!isfinite(value))
        return phrase("-");
    if (value < 999.5)
        return phrase("%.*f", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value);
    double step = pow(10, floor(log10(value)) - 2);
    return count_phrase(round(value / step) * step);
}

struct phrase whole_phrase(double count)
{
    return count < 100 ? phrase("%.0f", ceil(count)) : number_phrase(count);
}

struct phrase duration_phrase(double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    if (!isfinite(ns))
        return phrase("-");
    if (ns == 0)
        return phrase("0 ns");
    int unit = 0;
    for (; unit < 3 && ns >= 999.5; unit++)
        ns /= 1000;
    return phrase("%s %s", number_phrase(ns).text, units[unit]);
}

bool is_micro_sign(const char *text, const char *at)
{
    return at >= text + 2 && isdigit((unsigned char)at[-2]) && strncmp(at - 1, " us", 3) == 0 &&
           !isalnum((unsigned char)at[2]);
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

const char *list_joint(int i, int count)
{
    return i == 0 ? "" : i + 1 < count ? ", " : " and ";
}

int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}
