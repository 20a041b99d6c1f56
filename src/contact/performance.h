/* A take's bones in every frame. Frame numbers may run past either end: a loop repeats, and any other take holds. */
#ifndef SINEW_CONTACT_PERFORMANCE_H
#define SINEW_CONTACT_PERFORMANCE_H

#include "base/progress.h"
#include "contact/body_shape.h"

typedef struct body_frame {
    snw_pose bones[SNW_BODY_BONE_COUNT];
    snw_vec3 ends[CHAIN_COUNT], heels[2]; /* an end is a toe or a palm */
} body_frame;

/* How far a bone's motion misses itself across a loop's seam: in place and turn, and in their change a frame. */
typedef struct seam_gap {
    snw_vec3 place, turn, place_step, turn_step;
} seam_gap;

/* A wider gap at a seam is left open, for the audit and the gates to report. */
#define WIDEST_MENDED_GAP_M 0.3

enum { FLOOR_SURFACE = 0, NO_SURFACE = -1 };

/* A frame of bones is four times the size of a clip's. So a longer take than this holds none, unless it is a loop. */
enum { MOST_HELD_FRAMES = 20000 };

typedef struct frame_cache frame_cache;

struct snw_performance {
    snw_allocator allocator;
    snw_progress progress;
    const snw_clip *take;
    snw_clip *lifted; /* NULL, or the copy of the given take that stands in for it: see airborne.c */
    double lift_m;
    body_shape body;
    int frame_count;
    int period; /* the distinct frames: one fewer than frame_count in a loop whose last frame repeats its first */
    double rate_hz, duration_s;
    bool loop, mends_seam;
    /* In a cycle that walks on, a lap turns the body about Y through the origin, and then shifts it. */
    double lap_turn;
    snw_vec3 lap_shift;
    const snw_performance *repeats; /* the loop that this is several laps of, or NULL */
    seam_gap seam[SNW_BONE_COUNT];
    body_frame *frames; /* NULL for a long take, which must be opened: see frame_cache.h */
    frame_cache *cache;
    double lowest_m[SNW_BODY_BONE_COUNT]; /* the least height of each joint */
    surface *surfaces;                    /* the floor, then the props */
    int surface_count;
    bool has_props; /* beyond floor */
    bool finds_touches;
    const snw_performance *partner; /* or NULL */
};

/* Frames from `first` to `last`, both included. Across a seam, `last` lies in the next lap. */
typedef struct frame_range {
    int first, last;
} frame_range;

static inline int range_length(frame_range range) {
    return range.last - range.first + 1;
}

static inline int performance_index(const snw_performance *take, int frame) {
    if (frame >= 0 && frame < take->period)
        return frame;
    if (!take->loop)
        return frame < 0 ? 0 : take->period - 1;
    int index = frame % take->period;
    return index < 0 ? index + take->period : index;
}
/* What to add to a stored position to bring it into this frame's lap, in a loop that does not turn. */
static inline snw_vec3 performance_shift(const snw_performance *take, int frame) {
    int laps_ahead = frame - performance_index(take, frame);
    return laps_ahead && take->loop ? snw_scale(take->lap_shift, (double)laps_ahead / take->period) : VEC3_ZERO;
}
/* What brings a stored pose into this frame's lap. */
snw_pose performance_lap(const snw_performance *take, int frame);
static inline snw_vec3 performance_in_lap(const snw_performance *take, int frame, snw_vec3 stored) {
    return frame >= 0 && frame < take->period ? stored : snw_transform(performance_lap(take, frame), stored);
}
const body_frame *frame_cache_get(const snw_performance *take, int index);
/* Of a long take, the pointer is good only while up to 32 other frames are read. */
static inline const body_frame *performance_frame(const snw_performance *take, int frame) {
    int index = performance_index(take, frame);
    return take->frames ? &take->frames[index] : frame_cache_get(take, index);
}
static inline const snw_pose *performance_bones(const snw_performance *take, int frame) {
    return performance_frame(take, frame)->bones;
}
static inline snw_pose performance_bone(const snw_performance *take, int frame, snw_bone bone) {
    snw_pose pose = performance_bones(take, frame)[bone];
    return frame >= 0 && frame < take->period ? pose : snw_pose_mul(performance_lap(take, frame), pose);
}
static inline snw_vec3 performance_point(const snw_performance *take, int frame, snw_bone bone, snw_vec3 local) {
    return snw_transform(performance_bone(take, frame, bone), local);
}
static inline snw_vec3 pelvis_of(const snw_pose *bones) {
    return snw_lerp(bones[SNW_BONE_LEFT_UPPER_LEG].position, bones[SNW_BONE_RIGHT_UPPER_LEG].position, 0.5);
}
/* Any of its surfaces, as it stands in this frame. */
static inline const surface *performance_surface(const snw_performance *take, const surface *solid, int frame,
                                                 surface *spare) {
    return solid->path ? surface_at(solid, performance_index(take, frame), spare) : solid;
}
/* At least one. */
static inline int frames_in(double seconds, double rate_hz) {
    return (int)max_of(seconds * rate_hz + 0.5, 1);
}

/* A long contact is placed by its last moments, so that cutting into its start does not move it. Among props all of
 * it counts, which keeps the body nearer to the performer's side of them. */
#define DECIDING_S 0.6
static inline frame_range range_ending(const snw_performance *take, frame_range range) {
    int first = range.last + 1 - frames_in(DECIDING_S, take->rate_hz);
    return (frame_range){first > range.first && !take->has_props ? first : range.first, range.last};
}
/* The one frame that stands for a contact. */
static inline int range_key_frame(const snw_performance *take, frame_range range) {
    return range.last - (range_length(range_ending(take, range)) - 1) / 2;
}

/* All 55 bones of a frame within the period, with the seam mended. */
void performance_read(const snw_performance *take, int frame, snw_pose out_bones[SNW_BONE_COUNT]);
/* A frame from the clip, before any seam is mended. */
void performance_read_body(const snw_performance *take, int frame, bool aims_limbs, body_frame *out);
/* Where a take moves the joints of a limb as well as turning them, turns its bones to point where they really do. */
void performance_aim_limbs(const snw_performance *take, snw_pose *bones);
/* Fills a frame's ends and heels from its bones. */
void performance_place_ends(const body_shape *body, body_frame *frame);
/* The frames of a span, cut to the take. */
frame_range performance_range(const snw_performance *take, const snw_span *span);
/* The reverse: sets a span's times. */
void performance_set_times(const snw_performance *take, frame_range range, snw_span *span);
/* FLOOR_SURFACE for NULL, and NO_SURFACE where no prop has the name. */
int performance_find_surface(const snw_performance *take, const char *name);
/* airborne.c. Call the first before the frames are read; it is false when memory is out. The second is how far a result
 * lies above where it belongs. */
bool performance_lift_if_airborne(snw_performance *take);
double performance_lift_for(const snw_performance *take, const snw_rig *body);
/* Sets period, the lap and seam, from the frames as they were read. */
void seam_measure(snw_performance *take);
/* The share of the gap from the end to the start by which a frame is moved: negative after the seam. */
double seam_share(const snw_performance *take, int frame);
void seam_mend(const snw_performance *take, int frame, snw_pose *bones, int bone_count);

#endif
