/* A scene's objects as the plain props that contact scripts know. */
#ifndef SINEW_CLI_PROPS_H
#define SINEW_CLI_PROPS_H

#include "sinew/contact.h"

typedef struct prop_list {
    snw_prop *items;
    int count;
} prop_list;

/* `scene` is a file or a built-in name; NULL gives no props. Returns CLI_CONTINUE, or CLI_BAD_INPUT after a message.
 * Call props_free either way. */
int props_load(const char *scene, prop_list *out);
void props_free(prop_list *props);

#endif
