/* What the two Windows files share. Free what these return with free. */
#ifndef SINEW_PLATFORM_WIN32_H
#define SINEW_PLATFORM_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <stdbool.h>
#include <windows.h>

wchar_t *windows_widen(const char *text);
char *windows_narrow(const wchar_t *text);
/* Sets errno from GetLastError unless the call succeeded, and returns whether it did. */
bool windows_check(bool succeeded);

#endif
