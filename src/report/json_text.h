#ifndef SINEW_REPORT_JSON_TEXT_H
#define SINEW_REPORT_JSON_TEXT_H

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A JSON string from any bytes: what is not UTF-8 is read as Latin-1. */
static inline json_t *report_json_text(const char *text) {
    json_t *string = json_string(text);
    unsigned char *utf8 = string ? NULL : malloc(2 * strlen(text) + 1);
    if (!utf8)
        return string;
    size_t length = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte >= 0x80)
            utf8[length++] = 0xC0 | *byte >> 6;
        utf8[length++] = *byte >= 0x80 ? 0x80 | (*byte & 0x3F) : *byte;
    }
    string = json_stringn((const char *)utf8, length);
    free(utf8);
    return string;
}

#endif
