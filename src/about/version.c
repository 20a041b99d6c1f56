#include "sinew/base.h"

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

uint32_t snw_get_version(void) {
    return SNW_VERSION;
}

const char *snw_get_version_string(void) {
    return VERSION_TEXT(SNW_VERSION_MAJOR, SNW_VERSION_MINOR, SNW_VERSION_PATCH);
}
