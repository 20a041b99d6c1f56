/* A frame beside Godot's physics: it reports the moving bodies that the mirror watches, steps Sinew, and carries out
 * the orders. docs/host.md describes that exchange. */
#include "call.h"

#include "sinew/host.h"

#include <stdlib.h>

/* PhysicsServer3D.BodyState */
enum { STATE_TRANSFORM, STATE_VELOCITY, STATE_SPIN, STATE_SLEEPING };

/* A body that is this far from where its velocity would have taken it was put there by the game. */
static const double TELEPORT_M = 0.5;
static const double STILL_M_S = 1e-3;
static const double SCALE_ROUNDING = 1e-4;

typedef struct watched_body {
    snw_body_id body;
    variant rid;
    uint64_t node; /* the CollisionObject3D that owns the RID, or 0 */
    snw_vec3 centre;
    snw_vec3 scale; /* Jolt lets a rigid body have one, and the poses that it is given must keep it */
    snw_pose last_pose;
    snw_vec3 last_velocity;
    bool has_last, is_dynamic, is_taken, had_own_integrator;
} watched_body;

typedef struct exchange {
    snw_world *world;
    variant server;
    watched_body *bodies;
    size_t count, capacity;
} exchange;

static variant get_state(const exchange *self, const watched_body *watched, int state) {
    return CALL(&self->server, body_get_state, watched->rid, variant_int(state));
}

static snw_vec3 get_vector(const exchange *self, const watched_body *watched, int state) {
    variant value = get_state(self, watched, state);
    return variant_to_vec3(&value);
}

static void set_state(const exchange *self, const watched_body *watched, int state, variant value) {
    CALL(&self->server, body_set_state, watched->rid, variant_int(state), value);
    godot.variant_destroy(&value);
}

/* Leaving out Godot's own integration switches off its gravity, areas and damping at once. */
static void set_taken(const exchange *self, watched_body *watched, bool is_taken) {
    if (is_taken == watched->is_taken)
        return;
    if (is_taken) {
        variant omits = CALL(&self->server, body_is_omitting_force_integration, watched->rid);
        watched->had_own_integrator = godot.variant_booleanize(&omits);
    }
    CALL(&self->server, body_set_omit_force_integration, watched->rid,
         variant_bool(is_taken || watched->had_own_integrator));
    if (!is_taken)
        set_state(self, watched, STATE_SLEEPING, variant_bool(false));
    watched->is_taken = is_taken;
}

static void destroy_exchange(void *pointer) {
    exchange *self = pointer;
    free(self->bodies);
    free(self);
}

static const c_type type_exchange = {"exchange", TYPE_HANDLE, sizeof(void *), .destroy = destroy_exchange};

/* (world) */
static void create_exchange(script_call *call) {
    snw_world *world = call_read_handle(call, &type_snw_world);
    exchange *self = world ? malloc(sizeof *self) : NULL;
    if (self)
        *self = (exchange){world, variant_physics_server()};
    call_give(call, &type_exchange, (const void *)&self);
}

static watched_body *find_watched(const exchange *self, snw_body_id body) {
    for (size_t i = 0; self && i < self->count; i++)
        if (self->bodies[i].body.slot == body.slot && self->bodies[i].body.generation == body.generation)
            return &self->bodies[i];
    return NULL;
}

/* (exchange, body, rid, node id). Call it again when the centre of mass moves. */
static void watch_body(script_call *call) {
    exchange *self = call_read_handle(call, &type_exchange);
    watched_body watched = {0};
    call_read(call, &type_snw_body_id, &watched.body);
    watched.rid = *call_next(call);
    watched.node = (uint64_t)variant_to_int(call_next(call));
    snw_body_info info;
    if (call->is_refused || !variant_is(&watched.rid, VARIANT_TYPE(RID)) ||
        snw_get_body(self->world, watched.body, &info, sizeof info, NULL) != SNW_OK)
        return;
    watched.is_dynamic = info.motion == SNW_DYNAMIC;
    watched.centre = snw_untransform(info.pose, info.centre_of_mass_m);
    watched_body *known = find_watched(self, watched.body);
    if (known) {
        known->centre = watched.centre;
        return;
    }
    if (self->count == self->capacity) {
        size_t capacity = 2 * self->capacity + 16;
        watched_body *bodies = realloc(self->bodies, capacity * sizeof *bodies);
        if (!bodies) {
            call_refuse(call, "there is", "not enough memory");
            return;
        }
        self->bodies = bodies;
        self->capacity = capacity;
    }
    self->bodies[self->count++] = watched;
}

/* (exchange, body, whether its RID still exists) */
static void unwatch_body(script_call *call) {
    exchange *self = call_read_handle(call, &type_exchange);
    snw_body_id body = {0};
    call_read(call, &type_snw_body_id, &body);
    watched_body *watched = find_watched(self, body);
    if (!watched)
        return;
    if (godot.variant_booleanize(call_next(call)))
        set_taken(self, watched, false);
    *watched = self->bodies[--self->count];
}

/* (exchange) */
static void get_taken_bodies(script_call *call) {
    const exchange *self = call_read_handle(call, &type_exchange);
    snw_body_id *bodies = self ? call_allocate(call, self->count, sizeof *bodies) : NULL;
    size_t count = 0;
    for (size_t i = 0; bodies && i < self->count; i++)
        if (self->bodies[i].is_taken)
            bodies[count++] = self->bodies[i].body;
    call_give_list(call, &type_snw_body_id, bodies, count);
}

static bool was_teleported(const watched_body *watched, snw_pose pose, double frame_s) {
    return watched->has_last &&
           snw_distance(snw_transform(pose, watched->centre), snw_transform(watched->last_pose, watched->centre)) >
               TELEPORT_M + snw_length(watched->last_velocity) * frame_s;
}

/* Godot gives no velocity to a character body, or to a static one that a script moves, so all are measured. */
static void measure_velocity(const watched_body *watched, double frame_s, snw_host_body *report) {
    if (!watched->has_last || frame_s <= 0 || was_teleported(watched, report->pose, frame_s))
        return;
    snw_vec3 travel =
        snw_sub(snw_transform(report->pose, watched->centre), snw_transform(watched->last_pose, watched->centre));
    report->velocity_m_s = snw_scale(travel, 1 / frame_s);
    report->spin_rad_s =
        snw_scale(snw_rotation_between(watched->last_pose.rotation, report->pose.rotation), 1 / frame_s);
}

/* False for a body that has blown up, which must not stop the whole step. */
static bool report_body(const exchange *self, watched_body *watched, double frame_s, snw_host_body *report) {
    snw_init_host_body(report, sizeof *report);
    report->body = watched->body;
    /* Where the game has just moved the node, the server has not heard of it yet. */
    variant node = watched->is_taken ? variant_object(watched->node) : (variant){0};
    variant_call(&node, &godot.names.force_update_transform, NULL, 0);
    variant transform = get_state(self, watched, STATE_TRANSFORM);
    report->pose = variant_to_pose(&transform);
    /* Reading back what was written would let rounding add up. */
    snw_vec3 scale = variant_to_scale(&transform);
    if (snw_distance(scale, watched->scale) > SCALE_ROUNDING * snw_length(scale))
        watched->scale = scale;
    godot.variant_destroy(&transform);
    if (watched->is_dynamic) {
        variant sleeping = get_state(self, watched, STATE_SLEEPING);
        report->asleep = godot.variant_booleanize(&sleeping);
    } else {
        measure_velocity(watched, frame_s, report);
    }
    if (watched->is_dynamic && !report->asleep) {
        report->velocity_m_s = get_vector(self, watched, STATE_VELOCITY);
        report->spin_rad_s = get_vector(self, watched, STATE_SPIN);
    }
    if (!(snw_length(report->pose.position) < SNW_MAX_COORDINATE_M) ||
        snw_quat_dot(report->pose.rotation, report->pose.rotation) == 0 ||
        !isfinite(snw_length(report->velocity_m_s) + snw_length(report->spin_rad_s)))
        return false;
    if (watched->is_taken && was_teleported(watched, report->pose, frame_s)) {
        snw_teleport_body(self->world, watched->body, report->pose, NULL);
        snw_set_body_velocity(self->world, watched->body, report->velocity_m_s, report->spin_rad_s, NULL);
    }
    watched->last_pose = report->pose;
    watched->last_velocity = report->velocity_m_s;
    watched->has_last = true;
    return true;
}

static void obey(const exchange *self, watched_body *watched, const snw_host_body *order) {
    if (order->order == SNW_HOST_KEEP)
        return;
    set_taken(self, watched, order->order != SNW_HOST_RESUME);
    /* An order would wake a door that nobody is near. */
    if (order->order == SNW_HOST_FOLLOW &&
        snw_length(order->velocity_m_s) + snw_length(order->spin_rad_s) + snw_length(watched->last_velocity) <
            STILL_M_S)
        return;
    if (order->order != SNW_HOST_FOLLOW)
        set_state(self, watched, STATE_TRANSFORM, variant_scaled_pose(order->pose, watched->scale));
    set_state(self, watched, STATE_VELOCITY, variant_vec3(order->velocity_m_s));
    set_state(self, watched, STATE_SPIN, variant_vec3(order->spin_rad_s));
    watched->last_pose = order->pose;
    watched->last_velocity = order->velocity_m_s;
}

/* Godot moves a body's node only at the start of the next frame. What a hand holds would trail it by that much. */
static void show_taken(script_call *call, const exchange *self) {
    size_t count = snw_get_moved_bodies(self->world, NULL, 0);
    snw_moved_body *moved = call_allocate(call, count, sizeof *moved);
    if (!moved)
        return;
    snw_get_moved_bodies(self->world, moved, count);
    for (size_t i = 0; i < count; i++) {
        const watched_body *watched = find_watched(self, moved[i].body);
        variant node = watched && watched->is_taken ? variant_object(watched->node) : (variant){0};
        if (variant_is(&node, VARIANT_TYPE(NIL)))
            continue;
        variant transform = variant_scaled_pose(moved[i].pose, watched->scale);
        CALL(&node, set_ignore_transform_notification, variant_bool(true));
        CALL(&node, set_global_transform, transform);
        CALL(&node, set_ignore_transform_notification, variant_bool(false));
        godot.variant_destroy(&transform);
    }
}

/* (exchange, frame in seconds) */
static void step_exchange(script_call *call) {
    exchange *self = call_read_handle(call, &type_exchange);
    double frame_s = variant_to_float(call_next(call));
    if (call->is_refused)
        return;
    snw_host_body *reports = call_allocate(call, self->count, sizeof *reports);
    size_t *sources = call_allocate(call, self->count, sizeof *sources), count = 0;
    if (call->is_refused)
        return;
    for (size_t i = 0; i < self->count; i++)
        if (report_body(self, &self->bodies[i], frame_s, &reports[count]))
            sources[count++] = i;
    snw_error error;
    if (snw_step_beside_host(self->world, frame_s, reports, count, &error) != SNW_OK) {
        call_refuse(call, "the step was refused:", error.message);
        return;
    }
    for (size_t i = 0; i < count; i++)
        obey(self, &self->bodies[sources[i]], &reports[i]);
    show_taken(call, self);
}

const script_function exchange_functions[] = {
    {"create_exchange", create_exchange},   {"watch_body", watch_body},       {"unwatch_body", unwatch_body},
    {"get_taken_bodies", get_taken_bodies}, {"step_exchange", step_exchange}, {0}};
