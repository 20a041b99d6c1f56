#include "cli.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int cli_write_file(const char *path, void (*write)(FILE *file, const void *context), const void *context) {
    char temporary[4200];
    if (snprintf(temporary, sizeof temporary, "%s.%ld.part", path, (long)getpid()) >= (int)sizeof temporary)
        return cli_fail("%s: the path is too long", path);
    FILE *file = fopen(temporary, "wb");
    if (!file)
        return cli_fail("%s: cannot be written: %s", path, strerror(errno));
    write(file, context);
    bool failed = ferror(file);
    if (fclose(file) == 0 && !failed && rename(temporary, path) == 0)
        return CLI_DONE;
    int status = cli_fail("%s: cannot be written: %s", path, strerror(errno));
    remove(temporary);
    return status;
}
