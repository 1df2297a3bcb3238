#include "support/text.h"

#include <stdio.h>
#include <string.h>

void escape_text(char *out, size_t room, const char *text)
{
    size_t used = 0;
    while (*text && used + sizeof "\\xNN" <= room) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && !g_unichar_iscntrl(character)) {
            used += (size_t)g_unichar_to_utf8(character, out + used);
            text = g_utf8_next_char(text);
        } else {
            used += (size_t)snprintf(out + used, room - used, "\\x%02x", (unsigned char)*text++);
        }
    }
    out[used] = '\0';
}

__attribute__((format(printf, 3, 0))) static void add_escaped(char **text, const char *separator,
                                                              const char *format, va_list arguments)
{
    size_t used = *text ? strlen(*text) : 0;
    g_autofree char *more = g_strdup_vprintf(format, arguments);
    g_autofree char *piece = g_strconcat(used ? separator : "", more, NULL);
    size_t room = strlen(piece) * strlen("\\xNN") + 1;
    *text = g_realloc(*text, used + room);
    escape_text(*text + used, room, piece);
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
    g_autofree char *safe = text_format("%s", text);
    return json_string(safe);
}

json_t *json_object_in(json_t *parent, const char *key)
{
    if (!json_is_object(json_object_get(parent, key)))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

json_t *json_of_optional(int64_t value)
{
    return value < 0 ? json_null() : json_integer(value);
}
