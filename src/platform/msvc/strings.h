/* Microsoft's C library has POSIX's comparisons under other names. */
#include <string.h>

#define strcasecmp _stricmp
#define strncasecmp _strnicmp
