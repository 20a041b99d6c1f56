/* A document's memory and its tree of records. */
#include "io/fbx/fbx_document.h"

#include "base/memory.h"

#include <stdarg.h>

enum { BLOCK_BYTES = 64 << 10, OLDEST_VERSION = 7000 };
/* Enough for half an hour of a skeleton at 30 Hz from a handful of keys. */
#define LEAST_BUDGET_BYTES 128e6
#define BUDGET_PER_FILE_BYTE 200.0

/* The union keeps what follows it aligned for any number. */
typedef struct fbx_block {
    union {
        struct fbx_block *next;
        double alignment;
    };
} fbx_block;

void *fbx_allocate(fbx_document *document, size_t count, size_t item_size) {
    if (document->failed || (item_size && count > PTRDIFF_MAX / 2 / item_size)) {
        document->failed = true;
        return NULL;
    }
    size_t size = (count * item_size + sizeof(fbx_block) - 1) / sizeof(fbx_block) * sizeof(fbx_block);
    if (size > document->free_size || !document->free_bytes) {
        bool is_large = size > BLOCK_BYTES / 4;
        fbx_block *block = memory_allocate(document->allocator, 1, sizeof *block + (is_large ? size : BLOCK_BYTES));
        if (!block) {
            document->failed = true;
            return NULL;
        }
        block->next = document->blocks;
        document->blocks = block;
        if (is_large)
            return block + 1;
        document->free_bytes = (char *)(block + 1);
        document->free_size = BLOCK_BYTES;
    }
    document->free_bytes += size;
    document->free_size -= size;
    return document->free_bytes - size;
}

void fbx_close_document(fbx_document *document) {
    for (fbx_block *block = document->blocks, *next; block; block = next) {
        next = block->next;
        memory_release(document->allocator, block);
    }
    *document = (fbx_document){0};
}

snw_status fbx_spend(double *budget_bytes, double bytes, const char *what, snw_error *error) {
    *budget_bytes -= bytes;
    if (*budget_bytes >= 0)
        return SNW_OK;
    return error_set(error, SNW_FULL,
                     "%s would take more memory than the limit of %.0f MB plus %.0f times the file's size: the file is "
                     "probably corrupt",
                     what, LEAST_BUDGET_BYTES / 1e6, BUDGET_PER_FILE_BYTE);
}

snw_status fbx_fail(const fbx_document *document, const char *at, snw_error *error, const char *format, ...) {
    if (!error)
        return SNW_BAD_FILE;
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    unsigned long place = document->is_ascii ? 1 : (unsigned long)(at - document->file.bytes);
    for (const char *letter = document->file.bytes; document->is_ascii && letter < at; letter++)
        place += *letter == '\n';
    return error_set(error, SNW_BAD_FILE, "%s %lu: %s", document->is_ascii ? "line" : "byte", place, cause);
}

fbx_record *fbx_new_record(fbx_document *document, fbx_record *parent, const char *name, size_t name_size) {
    fbx_record *record = parent ? fbx_allocate(document, 1, sizeof *record) : NULL;
    if (!record)
        return NULL;
    record->name = name;
    record->name_size = (uint8_t)name_size;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = record;
    parent->last_child = record;
    parent->has_block = true;
    return record;
}

fbx_record *fbx_child(const fbx_record *record, const char *name) {
    size_t size = strlen(name);
    fbx_record *child = record ? record->first_child : NULL;
    while (child && (child->name_size != size || memcmp(child->name, name, size) != 0))
        child = child->next;
    return child;
}

snw_status fbx_parse(fbx_document *document, fbx_text file, const snw_allocator *allocator, snw_error *error) {
    *document = (fbx_document){.allocator = allocator,
                               .file = file,
                               .budget_bytes = LEAST_BUDGET_BYTES + BUDGET_PER_FILE_BYTE * (double)file.size,
                               .is_ascii = strncmp(file.bytes, FBX_BINARY_MAGIC, strlen(FBX_BINARY_MAGIC)) != 0};
    snw_status status = document->is_ascii ? fbx_parse_ascii(document, error) : fbx_parse_binary(document, error);
    if (document->is_ascii) {
        const fbx_record *header = fbx_child(&document->root, "FBXHeaderExtension");
        int64_t version = fbx_integer(document, fbx_child(header, "FBXVersion"), 0, 0);
        document->version = version > 0 && version < INT32_MAX ? (int)version : 0;
    }
    /* The older formats have other rules, so their version says more than any fault found in them. */
    if (document->version > 0 && document->version < OLDEST_VERSION)
        return error_set(error, SNW_BAD_FILE,
                         "it is FBX version %d, and only version 7 is read: export it as FBX 2011 or later",
                         document->version);
    if (status == SNW_OK && document->version <= 0)
        return error_set(error, SNW_BAD_FILE, "its FBX header states no version");
    return status;
}

snw_status fbx_write_document(const fbx_document *document, snw_output *output, snw_error *error) {
    if (document->failed)
        return error_no_memory(error, "its records");
    if (!document->is_ascii)
        return fbx_write_binary(document, output, error);
    fbx_write_ascii(document, output);
    return SNW_OK;
}
