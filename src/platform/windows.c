/* platform.h on Windows, through the calls that take UTF-16: the others read a path in the user's code page. */
#include "platform/platform.h"

#ifdef _WIN32
#include "platform/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <wchar.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

bool windows_check(bool succeeded) {
    if (succeeded)
        return true;
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_BAD_NETPATH:
        errno = ENOENT;
        break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_SHARING_VIOLATION:
        errno = EBUSY;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        errno = EACCES;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    case ERROR_NO_UNICODE_TRANSLATION:
        errno = EILSEQ;
        break;
    case ERROR_INVALID_NAME:
        errno = EINVAL;
        break;
    default:
        errno = EIO;
    }
    return false;
}

wchar_t *windows_widen(const char *text) {
    int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = windows_check(size > 0) ? calloc((size_t)size, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, size);
    return wide;
}

char *windows_narrow(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = windows_check(size > 0) ? malloc((size_t)size) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

/* Windows takes a path of over 260 characters only in full, and behind a prefix. */
static wchar_t *system_path(const char *path) {
    enum { LONGEST_PLAIN = MAX_PATH - 12, ROOM = 8 };
    wchar_t *wide = windows_widen(path);
    DWORD size = wide ? GetFullPathNameW(wide, 0, NULL, NULL) : 0;
    if (size < LONGEST_PLAIN || wcsncmp(wide, L"\\\\?\\", 4) == 0)
        return wide;
    wchar_t *full = calloc(size + ROOM, sizeof *full);
    if (full) {
        GetFullPathNameW(wide, size, full + ROOM, NULL);
        bool is_share = full[ROOM] == L'\\';
        wcscpy(full, is_share ? L"\\\\?\\UNC" : L"\\\\?\\");
        wmemmove(full + wcslen(full), full + ROOM + is_share, size - is_share);
    }
    free(wide);
    return full;
}

/* NULL where it fails. */
static HANDLE open_handle(const char *path, DWORD access, DWORD disposition) {
    wchar_t *wide = system_path(path);
    if (!wide)
        return NULL;
    HANDLE handle = CreateFileW(wide, access, SHARE_ALL, NULL, disposition,
                                access ? FILE_ATTRIBUTE_NORMAL : FILE_FLAG_BACKUP_SEMANTICS, NULL);
    bool opened = windows_check(handle != INVALID_HANDLE_VALUE);
    free(wide);
    return opened ? handle : NULL;
}

path_facts platform_examine(const char *path) {
    const uint64_t ticks_before_1970 = 116444736000000000;
    HANDLE handle = open_handle(path, 0, OPEN_EXISTING);
    path_facts facts = {handle ? PATH_DEVICE : PATH_ABSENT};
    BY_HANDLE_FILE_INFORMATION about;
    if (handle && GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &about)) {
        uint64_t ticks = (uint64_t)about.ftLastWriteTime.dwHighDateTime << 32 | about.ftLastWriteTime.dwLowDateTime;
        facts = (path_facts){about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE,
                             (int64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
                             (int64_t)(100 * (ticks - ticks_before_1970)), about.dwVolumeSerialNumber,
                             (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow};
    }
    if (handle)
        CloseHandle(handle);
    return facts;
}

FILE *platform_open(const char *path, open_mode mode) {
    bool reads = mode == OPEN_TO_READ;
    DWORD disposition = reads ? OPEN_EXISTING : mode == OPEN_NEW ? CREATE_NEW : CREATE_ALWAYS;
    HANDLE handle = open_handle(path, reads ? GENERIC_READ : GENERIC_WRITE, disposition);
    if (!handle) {
        int cause = errno;
        errno = platform_examine(path).kind == PATH_FOLDER ? EISDIR : cause;
        return NULL;
    }
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT | (reads ? _O_RDONLY : _O_WRONLY));
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, reads ? "rb" : "wb");
    if (descriptor < 0)
        CloseHandle(handle);
    else if (!stream)
        _close(descriptor);
    return stream;
}

FILE *platform_open_nameless(const char *folder) {
    (void)folder;
    errno = ENOSYS;
    return NULL;
}

bool platform_give_name(FILE *nameless, const char *path) {
    (void)nameless, (void)path;
    errno = ENOSYS;
    return false;
}

bool platform_is_writable(const char *path) {
    HANDLE handle = open_handle(path, GENERIC_WRITE | DELETE, OPEN_EXISTING);
    return handle && CloseHandle(handle);
}

bool platform_replace(const char *from, const char *to) {
    wchar_t *wide_from = system_path(from), *wide_to = system_path(to);
    bool moved = wide_from && wide_to && windows_check(MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
    free(wide_from);
    free(wide_to);
    return moved;
}

bool platform_remove(const char *path) {
    wchar_t *wide = system_path(path);
    bool removed = wide && windows_check(DeleteFileW(wide) || RemoveDirectoryW(wide));
    free(wide);
    return removed;
}

bool platform_make_folder(const char *path) {
    wchar_t *wide = system_path(path);
    bool made = wide && windows_check(CreateDirectoryW(wide, NULL));
    free(wide);
    return made;
}

char *platform_full_path(const char *path) {
    HANDLE handle = open_handle(path, 0, OPEN_EXISTING);
    if (!handle)
        return NULL;
    DWORD size = GetFinalPathNameByHandleW(handle, NULL, 0, 0);
    wchar_t *wide = windows_check(size > 0) ? calloc(size + 1, sizeof *wide) : NULL;
    char *full = NULL;
    if (wide && windows_check(GetFinalPathNameByHandleW(handle, wide, size + 1, 0) > 0)) {
        for (wchar_t *slash = wide; (slash = wcschr(slash, L'\\'));)
            *slash = L'/';
        /* It comes as //?/C:/... or as //?/UNC/server/... */
        bool is_share = wcsncmp(wide, L"//?/UNC/", 8) == 0;
        if (is_share)
            wide[6] = L'/';
        full = windows_narrow(wide + (is_share ? 6 : 4));
    }
    free(wide);
    CloseHandle(handle);
    return full;
}

bool platform_list_folder(const char *folder, void (*visit)(void *context, const char *name, bool is_folder),
                          void *context) {
    size_t size = strlen(folder) + sizeof "/*";
    char *pattern = malloc(size);
    if (pattern)
        snprintf(pattern, size, "%s/*", folder);
    wchar_t *wide = pattern ? system_path(pattern) : NULL;
    WIN32_FIND_DATAW entry;
    HANDLE listing = wide ? FindFirstFileW(wide, &entry) : INVALID_HANDLE_VALUE;
    bool listed = wide && windows_check(listing != INVALID_HANDLE_VALUE);
    free(pattern);
    free(wide);
    for (bool more = listed; more; more = FindNextFileW(listing, &entry)) {
        char *name = windows_narrow(entry.cFileName);
        /* A folder that a cloud drive keeps is a reparse point too, but it stands for no other name. */
        bool is_link =
            entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(entry.dwReserved0);
        if (name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(context, name, entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY && !is_link);
        free(name);
    }
    return listed && FindClose(listing);
}

double platform_clock_s(void) {
    LARGE_INTEGER ticks, ticks_a_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_a_second);
    return (double)ticks.QuadPart / (double)ticks_a_second.QuadPart;
}

int platform_core_count(void) {
    DWORD_PTR allowed = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    /* The mask is empty for a process that spans several groups of 64 cores. */
    return allowed ? __builtin_popcountll(allowed) : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
#endif
