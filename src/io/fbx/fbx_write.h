/* Adding objects to an FBX document, shared by the parts of the writer. */
#ifndef SINEW_IO_FBX_WRITE_H
#define SINEW_IO_FBX_WRITE_H

#include "io/fbx/fbx.h"
#include "io/model.h"

#define FBX_CENTIMETRES_PER_M 100.0

typedef struct fbx_writer {
    fbx_scene scene; /* its objects are those from before the takes were added */
    fbx_document *document;
    fbx_record *objects, *connections;
    int64_t last_id;
    int64_t *joint_ids;
    progress *meter; /* each take is a part */
} fbx_writer;

/* fbx_write.c. The object's id is then `last_id`. */
fbx_record *fbx_add_object(fbx_writer *writer, const char *type, const char *class_name, const char *name,
                           const char *subclass);
/* `property` may be NULL. */
void fbx_connect(fbx_writer *writer, int64_t input, int64_t user, const char *property);
/* The child of that name, which is added where there is none. */
fbx_record *fbx_need_child(fbx_document *document, fbx_record *parent, const char *name);
/* The same for a property, whose values the caller then sets. */
fbx_record *fbx_need_property(fbx_document *document, fbx_record *holder, const char *name);
void fbx_set_integer(fbx_document *document, fbx_record *holder, const char *name, int value);
void fbx_set_enum(fbx_document *document, fbx_record *holder, const char *name, int value);
void fbx_set_real(fbx_document *document, fbx_record *holder, const char *name, double value);
void fbx_set_time(fbx_document *document, fbx_record *holder, const char *name, int64_t ticks);
/* For a property that can be animated. */
void fbx_set_vec3(fbx_document *document, fbx_record *holder, const char *name, const char *type, snw_vec3 value);

/* fbx_write_body.c: fills an empty document, and `joint_ids`. `stem` starts the names of its images' files. */
void fbx_add_body(fbx_writer *writer, const snw_rig_info *rig, const model *body, const int32_t *joint_numbers,
                  const char *stem);

/* fbx_write_take.c. With a `body`, the document is that body's own. */
snw_status fbx_add_take(fbx_writer *writer, const snw_clip *clip, const snw_asset *body, const char *name,
                        snw_error *error);
int64_t fbx_frame_ticks(const fbx_scene *scene, const snw_clip *clip, int frame);

#endif
