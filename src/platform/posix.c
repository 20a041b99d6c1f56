/* platform.h on Linux, Android, macOS and Emscripten. */
#define _GNU_SOURCE      /* NOLINT(bugprone-reserved-identifier): for O_TMPFILE and the affinity mask */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier): for the count of cores */
#include "platform/platform.h"

#ifndef _WIN32
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

path_facts platform_examine(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0)
        return (path_facts){.kind = PATH_ABSENT};
    path_kind kind = S_ISREG(about.st_mode) ? PATH_FILE : S_ISDIR(about.st_mode) ? PATH_FOLDER : PATH_DEVICE;
    uint64_t modified_ns = (uint64_t)about.st_mtim.tv_sec * 1000000000 + (uint64_t)about.st_mtim.tv_nsec;
    return (path_facts){kind, about.st_size, (int64_t)modified_ns, about.st_dev, about.st_ino};
}

static FILE *open_stream(const char *path, int flags) {
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, flags == O_RDONLY ? "rb" : "wb");
    if (!stream && descriptor >= 0) {
        close(descriptor);
        errno = ENOMEM;
    }
    return stream;
}

FILE *platform_open(const char *path, open_mode mode) {
    return open_stream(path,
                       mode == OPEN_TO_READ ? O_RDONLY : O_WRONLY | O_CREAT | (mode == OPEN_NEW ? O_EXCL : O_TRUNC));
}

/* Linux names a nameless file through this folder. */
#define OPEN_FILES "/proc/self/fd"

FILE *platform_open_nameless(const char *folder) {
#if defined(__linux__) && defined(O_TMPFILE) && !defined(__ANDROID__) /* Android forbids apps to link files */
    return platform_exists(OPEN_FILES) ? open_stream(folder, O_WRONLY | O_TMPFILE) : NULL;
#else
    (void)folder;
    errno = ENOSYS;
    return NULL;
#endif
}

bool platform_give_name(FILE *nameless, const char *path) {
    char link[sizeof OPEN_FILES + 16];
    snprintf(link, sizeof link, OPEN_FILES "/%d", fileno(nameless));
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool platform_is_writable(const char *path) {
    return access(path, W_OK) == 0;
}

bool platform_replace(const char *from, const char *to) {
    struct stat about;
    if (stat(to, &about) == 0)
        chmod(from, about.st_mode & 0777);
    return rename(from, to) == 0;
}

bool platform_remove(const char *path) {
    return unlink(path) == 0 || rmdir(path) == 0;
}

bool platform_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

char *platform_full_path(const char *path) {
    return realpath(path, NULL);
}

bool platform_list_folder(const char *folder, void (*visit)(void *context, const char *name, bool is_folder),
                          void *context) {
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    struct stat about;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            fstatat(dirfd(listing), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0)
            visit(context, entry->d_name, S_ISDIR(about.st_mode));
    closedir(listing);
    return true;
}

double platform_clock_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int platform_core_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}
#endif
