#ifndef SINEW_BENCH_ASSIMP_H
#define SINEW_BENCH_ASSIMP_H

#include <stdbool.h>
#include <stddef.h>

/* Imports an FBX file with Assimp, as far as indexed triangles and key tracks, and frees it. */
bool assimp_import_fbx(const char *bytes, size_t size);

#endif
