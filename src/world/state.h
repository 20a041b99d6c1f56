/* The world's own data, for the files of this folder alone. */
#ifndef SINEW_WORLD_STATE_H
#define SINEW_WORLD_STATE_H

#include "base/memory.h"
#include "world/shape.h"

enum { COUNTER_COUNT = SNW_OVERFLOWS_LIFETIME + 1, REFUSALS_REMEMBERED = 256 };

/* The lists that a body can be on. Each has room for every slot, so joining one cannot fail. */
typedef enum body_list {
    LIST_MOVED,   /* its drawn pose changes this frame */
    LIST_TOUCHED, /* it appeared or moved since sensors and water last looked */
    LIST_DRIVEN,  /* it has a kinematic target */
    LIST_UNDONE,  /* it was rolled back this tick */
    LIST_PRESENT, /* it is mirrored, and not dormant */
    LIST_LINKS,
    LIST_FREE, /* an empty slot */
    LIST_COUNT
} body_list;

typedef struct slot_list {
    uint32_t *slots;
    size_t count, capacity;
} slot_list;

/* What a snapshot keeps of a body. */
typedef struct body_state {
    snw_pose pose, previous_pose;
    uint64_t moved_tick; /* when the two poses were last set */
    uint32_t violation_count;
    bool in_water, killed, has_target;
    double target_left_s;
    snw_pose target;
    world_mirror mirror;
} body_state;

/* About the centre of mass. */
typedef struct applied_force {
    snw_body_id body;
    snw_vec3 force_n, torque_n_m;
} applied_force;

typedef struct body_record {
    world_body body;
    body_state state;
    uint64_t serial;
    uint64_t revision; /* a new serial number whenever Jolt's copy is built or changed; 0 in an empty slot */
} body_record;

typedef struct body_pair {
    snw_body_id first, second;
} body_pair;

typedef struct pair_list {
    body_pair *pairs;
    size_t count, capacity;
} pair_list;

typedef struct ignored_pair {
    body_pair pair; /* the lower slot first */
    uint32_t joint_count;
    bool by_request;
} ignored_pair;

typedef struct contact_force {
    body_pair pair; /* the body that asked, and the other */
    snw_vec3 point, normal, force_n;
    uint64_t tick;
    uint32_t order; /* within its tick, which settles the order of a sum */
} contact_force;

typedef struct reported_impact {
    backend_impact contact;
    bool was_held; /* from the tick before */
} reported_impact;

typedef struct water_volume {
    uint32_t generation; /* odd while it lives */
    snw_water_def def;   /* with its own copy of the surface, and no name */
    uint64_t serial;
    snw_quat turn;
    box bounds; /* waves included */
} water_volume;

struct snw_world {
    snw_world_def settings;
    backend *engine;
    double step_s, accumulated_s, interpolation;
    uint64_t tick;
    uint32_t ticks_left, last_character;
    uint64_t content_hash; /* of what lives in it, which a snapshot must match */
    uint64_t last_serial;  /* unlike ids, serial numbers are never given again after a restore */
    /* A block that its snapshots share, or NULL before the first. A later world may get its address, but not this. */
    void *identity;
    bool lost_a_body;   /* so pairs need another look */
    bool just_restored; /* so the moved list lasts another frame */
    bool is_loading;    /* from a save, so what is made wakes nothing */
    uint64_t counters[COUNTER_COUNT];

    struct {
        const world_system *calls;
        void *context;
    } systems[WORLD_SYSTEM_COUNT];

    body_record *records;
    size_t record_count, record_capacity;
    slot_list lists[LIST_COUNT];
    /* For each slot, a bit for each list that holds it. They outlive the body, and lie apart from its record, which
     * another thread may have in its cache. */
    uint8_t *list_bits;
    size_t list_bits_capacity;
    size_t sensor_count;

    ignored_pair *ignored; /* sorted */
    size_t ignored_count, ignored_capacity;
    bool has_had_filters;
    applied_force *forces; /* for the frame, and after them those for this tick alone */
    size_t force_count, force_capacity;
    contact_force *contacts; /* sorted, but for those that this tick adds */
    size_t contact_count, contact_capacity;

    void (*tick_callback)(void *context, snw_world *world, double tick_s);
    void *tick_context;
    bool is_in_callback;

    snw_event *events;
    size_t event_count, event_capacity, delivered_event_count;
    reported_impact *impacts;
    size_t impact_count, impact_capacity;
    pair_list pressing, sensed, found, merged; /* sorted; the last two are scratch */

    water_volume *waters;
    size_t water_slot_count, water_capacity, live_water_count;

    snw_census_entry *refusals; /* a ring */
    size_t refusal_count;
};

#define FOR_EACH_SYSTEM(world, callback, ...)                                                                          \
    for (int kind_ = 0; kind_ < WORLD_SYSTEM_COUNT; kind_++)                                                           \
        if ((world)->systems[kind_].calls && (world)->systems[kind_].calls->callback)                                  \
    (world)->systems[kind_].calls->callback((world)->systems[kind_].context, __VA_ARGS__)

static inline bool record_lives(const body_record *record) {
    return record->body.generation & 1;
}
static inline bool is_listed(const snw_world *world, body_list list, uint32_t slot) {
    return world->list_bits[slot] >> list & 1;
}
static inline void join_list(snw_world *world, body_list list, uint32_t slot) {
    if (is_listed(world, list, slot))
        return;
    world->list_bits[slot] |= 1U << list;
    world->lists[list].slots[world->lists[list].count++] = slot;
}
/* Keeps the live bodies that `keep` passes, in order; NULL keeps none. */
void filter_list(snw_world *world, body_list list, bool (*keep)(snw_world *world, uint32_t slot));

/* world.c */
/* Adds a thing to the content hash, or takes it out again. */
void toggle_content(snw_world *world, uint64_t serial, uint32_t kind);

/* bodies.c */
snw_status find_record(const snw_world *world, snw_body_id body, body_record **out_record, snw_error *error);
box body_bounds(const snw_world *world, uint32_t slot);
void note_moved(snw_world *world, uint32_t slot, snw_pose pose, bool jump);
void remove_body(snw_world *world, uint32_t slot);

/* body_creation.c */
backend_layer layer_for(snw_motion motion, bool sensor, bool is_absent);
/* Room for this many more bodies. */
bool reserve_slots(snw_world *world, size_t count);
/* Builds Jolt's copy of a record, at rest. backend_insert_staged must follow. */
void stage_record(snw_world *world, uint32_t slot);

/* body_properties.c */
extern const snw_body_def DEFAULT_BODY;
snw_status check_properties(const snw_body_def *def, snw_error *error);
/* From a checked def, into a body that has its shape. */
void take_properties(snw_world *world, world_body *body, const snw_body_def *def);
backend_properties backend_properties_of(const snw_world *world, uint32_t slot);

/* pair_filter.c */
bool is_filtered(const world_body *body);
void forget_ignored_pairs(snw_world *world, uint32_t slot);

/* forces.c */
void apply_forces(snw_world *world);

/* contact_forces.c */
void settle_contact_forces(snw_world *world);

/* queries.c. The probe is checked and clamped here. `layers` are those that it finds. */
bool cast_probe(const snw_world *world, backend_probe probe, snw_vec3 travel, const snw_filter *filter, uint32_t layers,
                snw_hit *out_hit);
size_t overlap_probe(const snw_world *world, backend_probe probe, const snw_filter *filter, uint32_t layers,
                     snw_hit *hits, size_t capacity);

/* body_control.c */
snw_status reject_body(const snw_world *world, snw_body_id body, const char *cause, snw_error *error);
void drive_kinematic_bodies(snw_world *world);

/* recovery.c */
/* Sets a prop's velocity within the caps, and punishes what was over them. False where it was parked. */
bool set_velocity_within_caps(snw_world *world, uint32_t slot, snw_vec3 velocity, snw_vec3 spin);
void recover_and_publish(snw_world *world, const uint32_t *slots, size_t count);

/* events.c */
void begin_frame_events(snw_world *world);
void raise_sensor_events(snw_world *world);
void note_lost_event(snw_world *world);
int compare_keys(const double *a, const double *b, size_t count);
int compare_pairs(const void *first, const void *second);
void add_pair(snw_world *world, pair_list *list, body_pair pair);
/* Makes `known` hold the pairs in `world->found`, and those of its own that `outlasts` passes. `began` and `ended`
 * may be NULL. */
void update_pairs(snw_world *world, pair_list *known, bool (*outlasts)(const snw_world *, body_pair),
                  void (*began)(snw_world *, body_pair), void (*ended)(snw_world *, body_pair));

/* impacts.c */
void raise_impact_events(snw_world *world);

/* water.c */
bool sample_water(const snw_world *world, snw_vec3 point, snw_water_sample *out_sample);
void draw_water(const snw_world *world, const snw_debug_draw *draw);

/* buoyancy.c */
void wake_new_floats(snw_world *world);
void float_props(snw_world *world);
void raise_water_events(snw_world *world);

/* census.c */
void remember_refusal(snw_world *world, const char *name, const char *reason, box bounds, snw_vec3 scale);

#endif
