#include "support/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/program.h"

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

/* Returns the length in bytes of the UTF-8 character at `text`, or 0 if it is a control code or is
 * not valid UTF-8. */
static size_t printable_length(const unsigned char *text)
{
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4)
        return 0;
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    unsigned code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    /* A smaller code is a control code, or has a shorter encoding. */
    static const unsigned least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void escape_text(char *out, size_t room, const char *text)
{
    size_t used = 0;
    while (*text && used + sizeof "\\xNN" <= room) {
        size_t length = printable_length((const unsigned char *)text);
        if (length) {
            memcpy(out + used, text, length);
            used += length;
            text += length;
        } else {
            used += (size_t)snprintf(out + used, room - used, "\\x%02x", (unsigned char)*text++);
        }
    }
    out[used] = '\0';
}

__attribute__((format(printf, 3, 0))) static void add_escaped(char **text, const char *separator,
                                                              const char *format, va_list arguments)
{
    char *more;
    if (vasprintf(&more, format, arguments) < 0)
        out_of_memory();
    size_t used = *text ? strlen(*text) : 0;
    char *piece = must_format("%s%s", used ? separator : "", more);
    size_t room = strlen(piece) * strlen("\\xNN") + 1;
    *text = must_resize(*text, used + room, 1);
    escape_text(*text + used, room, piece);
    free(piece);
    free(more);
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    add_escaped(&text, "", format, arguments);
    va_end(arguments);
    return text;
}

void text_add(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_escaped(text, "", format, arguments);
    va_end(arguments);
}

void text_add_item(char **text, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_escaped(text, separator, format, arguments);
    va_end(arguments);
}

json_t *json_of_text(const char *text)
{
    char *safe = text_format("%s", text);
    json_t *string = json_string(safe);
    free(safe);
    return string;
}

int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}
