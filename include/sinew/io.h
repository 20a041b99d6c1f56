/* libsinew_io: the file readers and writers. A game that brings its own need not link it. */
#ifndef SINEW_IO_H
#define SINEW_IO_H

#include "sinew/analysis.h"
#include "sinew/job.h"
#include "sinew/tracker_file.h"
#include "sinew/script_file.h"
#include "sinew/scene_file.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Writing a file whole or not at all ---- */

typedef struct snw_output snw_output;

/* Starts a temporary file beside `path`, which stays as it is until the commit. A device or a pipe is written
 * directly. */
SNW_API snw_status snw_open_output(const char *path, snw_output **out_output, snw_error *error);
/* An output that stays in memory, for any snw_write_ call. `path` only names it: in messages, for its format, and for
 * the links in it. Read it with snw_get_output_bytes, and then discard it. */
SNW_API snw_status snw_open_memory_output(const char *path, snw_output **out_output, snw_error *error);
/* All that was written, followed by a zero byte. Owned by the output, until its next write. NULL for a file's output,
 * and after memory ran out. `out_size` may be NULL. */
SNW_API const void *snw_get_output_bytes(const snw_output *output, size_t *out_size);
/* Write to this with stdio, and do not close it. The commit reports any write that failed. NULL for one in memory. */
SNW_API FILE *snw_get_output_stream(snw_output *output);
/* Appends bytes, for a caller that has no stdio, or another C library's. */
SNW_API snw_status snw_write_output(snw_output *output, const void *bytes, size_t size, snw_error *error);
/* Reports any write that has failed so far, and leaves the output open. */
SNW_API snw_status snw_flush_output(snw_output *output, snw_error *error);
/* The file to remove if the program is interrupted. NULL where the system removes it by itself, as Linux mostly does.
 */
SNW_API const char *snw_get_output_temporary_path(const snw_output *output);
/* Puts the file in its place. It frees `output`, also when it fails. */
SNW_API snw_status snw_commit_output(snw_output *output, snw_error *error);
/* The same for several: none is put in its place until all are whole, and all their places are found writable. */
SNW_API snw_status snw_commit_outputs(snw_output *const *outputs, size_t count, snw_error *error);
/* Removes the temporary file and frees `output`. NULL is allowed. */
SNW_API void snw_discard_output(snw_output *output);

/* ---- Takes and bodies ---- */

/* The most frames that a take may have, and the most frames times joints. */
#define SNW_MAX_FILE_FRAMES 4000000
#define SNW_MAX_FILE_SAMPLES 100000000

/* What was read from a BVH, glTF, GLB, VRM or FBX file: a rig in metres with Y up and, for a take, its clip. */
typedef struct snw_asset snw_asset;

/* The defaults infer everything. */
typedef struct snw_load_def {
    uint32_t struct_size;
    snw_axis up;
    snw_axis facing;        /* of the rest pose, in the file's axes: it settles which side is left */
    snw_choice root_adds;   /* BVH: the root's position channels add to its OFFSET, rather than replace it */
    snw_choice calibration; /* the first frame is a calibration pose: the first real frame stands in for it */
    snw_choice in_place;    /* treadmill motion: the ground's speed is added back, so that planted feet stand still */
    snw_choice floor_drifts;
    snw_choice stored_pose; /* rest in the pose that the nodes hold, rather than the skin's bind pose */
    double metres_per_unit; /* 0 infers it */
    double floor;           /* its height in the file's units; NaN, the default, infers it */
    double frame_rate_hz;   /* at which glTF and FBX keys are sampled; 0 takes the keys' own */
    /* A clip's name, or its index in digits. NULL takes the first that moves, starting in an FBX from the takes that
     * Sinew last added. */
    const char *clip;
    const char *bone_map_path; /* a saved bone map, or NULL */
    /* The file's content, as from a game's own archive, or NULL to read it. The path then only names it, in messages
     * and for the files that it refers to. */
    const void *bytes;
    size_t size;
    bool keeps_images; /* the skin's base colour textures, for drawing */
    snw_allocator allocator;
    snw_log log;
    /* In a file with several humanoids, the one to read: its index in digits, or the name of a joint that it alone has.
     */
    const char *figure;
    /* The file itself where `bytes` is NULL, the bone map, and linked buffers and textures. The asset keeps this hook,
     * since textures are read when a clip of it is written. */
    snw_files files;
    snw_progress progress; /* the task is "load" */
    /* Reads a glTF or FBX as if it had one more joint, at the origin and above its whole skeleton, to take root motion.
     * Its clips are written with that joint too. It is named "root" or, where that is taken, "root_motion". */
    bool adds_root;
} snw_load_def;

/* A texture as the file holds it: a PNG, a JPEG, or whatever else its author chose. */
typedef struct snw_image {
    const void *bytes;
    size_t size;
    bool cuts_out; /* its alpha marks holes, as in hair */
} snw_image;

/* What was read and inferred. Owned by the asset. Later releases may add fields at the end. */
typedef struct snw_asset_info {
    const snw_rig *rig;
    const snw_clip *clip;         /* NULL for a body. Its floor is at height 0; it is never turned or recentred. */
    const char *format;           /* "bvh", "gltf", "glb", "vrm", "fbx" or "mannequin" */
    const char *rest_pose;        /* where it came from: "offsets", "bind pose", "stored pose" or "motion" */
    const char *bone_source;      /* "inferred", "vrm", "map" or "built in" */
    const int32_t *joint_numbers; /* each joint's index in the file, which stands for it where it has no name */
    const char *const *clip_names;
    int32_t clip_count, clip_index; /* the index is -1 for a body */
    double metres_per_unit;
    snw_axis up, facing;
    double floor;         /* in the file's units */
    double floor_drift_m; /* how far the floor wandered; it has been levelled */
    bool root_adds, calibration, in_place;
    snw_vec3 ground_velocity_m_s; /* what was added to motion in place */
    const snw_image *images;
    int32_t image_count;                /* 0 unless the def keeps them */
    const char *floor_source;           /* of a take: as in snw_analysis */
    int32_t figure_count, figure_index; /* the humanoids that were found, and the one that was read */
    const char *const *side_files;      /* the paths of the buffers and images that a glTF links to */
    int32_t side_file_count;
} snw_asset_info;

SNW_API void snw_init_load_def(snw_load_def *def, size_t size);
/* A rig and one clip of it. The format is known from the content. `def` may be NULL. */
SNW_API snw_status snw_load_take(const char *path, const snw_load_def *def, snw_asset **out_asset, snw_error *error);
/* A rig alone. Where no file has that name, `path` may be a mannequin's: see snw_get_mannequin_name. */
SNW_API snw_status snw_load_rig(const char *path, const snw_load_def *def, snw_asset **out_asset, snw_error *error);
/* The same, for a body that is to take SNW_ROOT_MOTION_ROOT. A glTF or FBX with no root joint on the ground is read as
 * with `adds_root`. For any other body with none, *out_rooted_rig is what snw_create_rooted_rig makes, for the caller
 * to destroy; otherwise it is NULL. */
SNW_API snw_status snw_load_rooted_rig(const char *path, const snw_load_def *def, snw_asset **out_asset,
                                       snw_rig **out_rooted_rig, snw_error *error);
/* Frees its rig and clip too. NULL is allowed. */
SNW_API void snw_destroy_asset(snw_asset *asset);
/* What was read from the file, and what was inferred. The asset owns it. */
SNW_API const snw_asset_info *snw_get_asset_info(const snw_asset *asset);

/* Writes the asset's bone map as JSON, to edit and to give back as bone_map_path. */
SNW_API snw_status snw_save_bone_map(const snw_asset *asset, const char *path, snw_error *error);

/* Whether snw_save_clip can write this body under this name, to ask before long work. `body` may be NULL. */
SNW_API snw_status snw_check_clip_path(const snw_asset *body, const char *path, snw_error *error);
/* Writes a clip whole or not at all, in the format that `path` ends in. `body` is the asset whose rig the clip moves,
 * or NULL for a rig made in code. `name` names the animation, and may be NULL.
 *   .bvh             the rig's own hierarchy, units and axes.
 *   .glb .gltf .vrm  from a glTF or VRM body, that file with one animation added and all else as it was; from any
 *                    other, a new file of the joints, the skin and the animation (.vrm needs a VRM body).
 *   .fbx             from an FBX body, that file with one take added and all else as it was; from any other, a new
 *                    file of the joints, the skin and the take, in centimetres.
 *   .vrma            the humanoid's motion alone, for VRM players, which ignore the animation in a .vrm. */
SNW_API snw_status snw_save_clip(const snw_clip *clip, const snw_asset *body, const char *name, const char *path,
                                 snw_error *error);

typedef struct snw_save_def {
    uint32_t struct_size;
    int32_t clip_count;           /* at least 1; a .bvh holds only one */
    const snw_clip *const *clips; /* all of one rig */
    const char *const *names;     /* one a clip, or NULL. A name that the file has already gets a number. */
    const snw_asset *body;        /* the asset whose rig the clips move, or NULL for a rig made in code */
    snw_log log;                  /* hears of what the file could not take along, such as a missing texture */
    snw_progress progress;        /* the task is "save" */
} snw_save_def;

SNW_API void snw_init_save_def(snw_save_def *def, size_t size);
/* As snw_save_clip, for any number of clips in one file. */
SNW_API snw_status snw_save_clips(const snw_save_def *def, const char *path, snw_error *error);

/* Each writes what its snw_save_ twin does into an open output, so that several files can be committed together.
 * After a failure, discard the output. */
SNW_API snw_status snw_write_clip(const snw_clip *clip, const snw_asset *body, const char *name, snw_output *output,
                                  snw_error *error);
/* As snw_save_clips, into an open output. */
SNW_API snw_status snw_write_clips(const snw_save_def *def, snw_output *output, snw_error *error);
/* As snw_save_bone_map, into an open output. */
SNW_API snw_status snw_write_bone_map(const snw_asset *asset, snw_output *output, snw_error *error);
/* As snw_save_script, into an open output. */
SNW_API snw_status snw_write_script(const snw_script_file *file, snw_output *output, snw_error *error);
/* Also records which of the take's humanoids the script is about, as in snw_load_def.figure. NULL records none. */
SNW_API snw_status snw_write_figure_script(const snw_script_file *file, const char *figure, snw_output *output,
                                           snw_error *error);
/* A page of HTML that replays a job, with its spans, their audit and any gates. It needs no network. */
SNW_API snw_status snw_write_job_report(const snw_job *job, const char *title, snw_output *output, snw_error *error);

#ifdef __cplusplus
}
#endif
#endif
