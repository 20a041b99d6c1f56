/* One frame beside a host: its reports come in, the world steps, and its orders go out.
 *
 * The host's clock is ahead of the last tick by the frame's remainder, so each state that crosses over is shifted by
 * that time. */
#include "sinew/host.h"

#include "base/def.h"
#include "base/geometry.h"
#include "sinew/mechanism.h"
#include "world/world.h"

/* Long enough for a thrown thing to leave the hand, and for a juggled one to be touched again. */
static const double QUIET_S = 0.25;
/* A copy that would have to go this much further in a frame than its velocity takes it was blocked, or teleported. */
static const double MOST_CATCH_UP_M = 0.25;
static const double TOUCHING_M = 0.005;
enum { MOST_MECHANISMS = 16 };

static const snw_host_body DEFAULT_REPORT = {.pose.rotation.w = 1};

void snw_init_host_body(snw_host_body *body, size_t size) {
    def_init(body, size, &DEFAULT_REPORT, sizeof DEFAULT_REPORT);
}

/* Every release's struct has the fields that are used here. */
static snw_host_body *report_at(snw_host_body *bodies, size_t index) {
    return (snw_host_body *)((char *)bodies + index * bodies->struct_size);
}

static snw_status check_report(const snw_world *world, const snw_host_body *report, size_t index, snw_error *error) {
    const world_body *body = world_find_body(world, report->body);
    if (!body)
        return error_set(error, SNW_STALE_ID, "report %zu: body id %u:%u names no live body", index, report->body.slot,
                         report->body.generation);
    const char *fault = NULL;
    if (!body->is_mirrored)
        fault = "it was not made with `mirrored`";
    else if (!world_accepts_pose(report->pose) ||
             !isfinite(snw_length(report->velocity_m_s) + snw_length(report->spin_rad_s)))
        fault = "its pose, velocity or spin is not finite, or is out of range";
    return fault ? error_set(error, SNW_BAD_ARGUMENT, "report %zu, of '%.80s': %s", index,
                             world_body_name(world, report->body.slot), fault)
                 : SNW_OK;
}

static snw_vec3 centre_of(const world_body *body, snw_pose pose) {
    return snw_transform(pose, body->centre);
}

static snw_pose pose_after(const world_body *body, const backend_motion *motion, double time_s) {
    snw_quat rotation =
        snw_quat_normalize(snw_quat_mul(snw_quat_from_vector(snw_scale(motion->spin, time_s)), motion->pose.rotation));
    snw_vec3 centre = snw_add_scaled(centre_of(body, motion->pose), motion->velocity, time_s);
    return snw_make_pose(snw_sub(centre, snw_rotate(rotation, body->centre)), rotation);
}

static void note_touch(void *is_touching, const snw_hit *hit) {
    (void)hit;
    *(bool *)is_touching = true;
}

/* What gravity adds to its velocity in a time, unless it touches something. */
static snw_vec3 fall_over(const snw_world *world, uint32_t slot, double time_s) {
    const uint32_t solid = 1U << BACKEND_LAYER_STATIC | 1U << BACKEND_LAYER_MOVING | 1U << BACKEND_LAYER_LINK_AWAKE |
                           1U << BACKEND_LAYER_LINK_ASLEEP;
    bool is_touching = time_s == 0 || !world_body_is_awake(world, slot);
    if (!is_touching)
        backend_visit_touching(world_backend(world), slot, solid, TOUCHING_M, note_touch, &is_touching);
    return snw_scale(world_settings(world)->gravity_m_s2,
                     is_touching ? 0 : world_body_at(world, slot)->gravity_scale * time_s);
}

static backend_motion motion_in(const snw_world *world, const snw_host_body *report) {
    const snw_world_def *caps = world_settings(world);
    snw_pose pose = {report->pose.position, snw_quat_normalize(report->pose.rotation)};
    return report->asleep ? (backend_motion){.pose = pose}
                          : (backend_motion){pose, vec3_limit(report->velocity_m_s, caps->max_speed_m_s),
                                             vec3_limit(report->spin_rad_s, caps->max_spin_rad_s)};
}

static bool is_at(snw_pose a, snw_pose b) {
    const double same_m = 1e-6, same_rad = 1e-6;
    return snw_distance(a.position, b.position) < same_m * (1 + snw_length(a.position)) &&
           snw_length(snw_rotation_between(a.rotation, b.rotation)) < same_rad;
}

/* It is driven to where the host's will be, so that it carries and pushes as it goes. */
static void mirror_kinematic(snw_world *world, const snw_host_body *report, bool was_absent, double frame_s) {
    uint32_t slot = report->body.slot;
    const world_body *body = world_body_at(world, slot);
    backend_motion motion = motion_in(world, report);
    snw_pose own = world_body_pose(world, slot), now = pose_after(body, &motion, -world_frame_remainder_s(world));
    snw_pose target = pose_after(body, &motion, frame_s);
    if (was_absent ||
        snw_distance(own.position, now.position) > MOST_CATCH_UP_M + snw_length(motion.velocity) * frame_s)
        world_place_prop(world, slot, own = now);
    if (!is_at(own, target))
        snw_move_body(world, report->body, target, frame_s, NULL);
}

static void mirror_dynamic(snw_world *world, const snw_host_body *report) {
    uint32_t slot = report->body.slot;
    double behind_s = world_frame_remainder_s(world);
    backend_motion motion = motion_in(world, report);
    motion.pose = pose_after(world_body_at(world, slot), &motion, -behind_s);
    world_overwrite_prop(world, slot, &motion, report->asleep);
    snw_vec3 fall = fall_over(world, slot, behind_s);
    if (snw_length(fall) > 0)
        world_launch_prop(world, slot, vec3_limit(snw_sub(motion.velocity, fall), world_settings(world)->max_speed_m_s),
                          motion.spin);
}

static bool has_blade(const snw_world *world, snw_body_id body) {
    snw_mechanism_id found[MOST_MECHANISMS];
    snw_mechanism_info info;
    size_t count = snw_list_mechanisms(world, body, found, MOST_MECHANISMS);
    for (size_t i = 0; i < count && i < MOST_MECHANISMS; i++)
        if (snw_get_mechanism(world, found[i], &info, sizeof info, NULL) == SNW_OK && info.kind == SNW_BLADE)
            return true;
    return false;
}

/* The host knows nothing of Sinew's water. */
static bool is_in_water(const snw_world *world, snw_body_id body) {
    snw_body_info info;
    return snw_get_body(world, body, &info, sizeof info, NULL) == SNW_OK && info.in_water;
}

/* A thrown blade has to be Sinew's still when it strikes. */
static bool is_due_back(const snw_world *world, snw_body_id body) {
    double quiet_ticks = (double)world_tick_count(world) - (double)world_mirror_of(world, body.slot)->adopted_tick;
    return quiet_ticks * world_step_s(world) >= QUIET_S && snw_list_joints(world, body, NULL, 0) == 0 &&
           !(world_body_is_awake(world, body.slot) && has_blade(world, body));
}

static void give_order(snw_host_body *report, snw_host_order order, backend_motion motion) {
    report->order = order;
    report->pose = motion.pose;
    report->velocity_m_s = motion.velocity;
    report->spin_rad_s = motion.spin;
}

static void hand_back(snw_world *world, snw_host_body *report) {
    uint32_t slot = report->body.slot;
    double ahead_s = world_frame_remainder_s(world);
    backend_motion motion = world_body_motion(world, slot);
    motion.pose = pose_after(world_body_at(world, slot), &motion, ahead_s);
    motion.velocity = snw_add(motion.velocity, fall_over(world, slot, ahead_s));
    give_order(report, SNW_HOST_RESUME, motion);
    report->asleep = !world_body_is_awake(world, slot);
    world_mirror_of(world, slot)->adopted_tick = 0;
}

static void take_report(snw_world *world, snw_host_body *report, double frame_s) {
    uint32_t slot = report->body.slot;
    const world_body *body = world_body_at(world, slot);
    bool was_absent = body->layer == BACKEND_LAYER_DORMANT;
    report->order = SNW_HOST_KEEP;
    world_mirror_of(world, slot)->is_reported = true;
    world_make_present(world, slot);
    /* A socket may have moved its item, which a report would undo. */
    if (body->motion == SNW_DYNAMIC && snw_list_joints(world, report->body, NULL, 0) > 0)
        world_note_adopted(world, slot);
    if (body->motion == SNW_KINEMATIC)
        mirror_kinematic(world, report, was_absent, frame_s);
    else if (body->motion == SNW_STATIC && !is_at(world_body_pose(world, slot), motion_in(world, report).pose))
        snw_teleport_body(world, report->body, report->pose, NULL);
    else if (body->motion == SNW_DYNAMIC && !world_mirror_of(world, slot)->adopted_tick)
        mirror_dynamic(world, report);
    else if (body->motion == SNW_DYNAMIC && is_due_back(world, report->body))
        hand_back(world, report);
}

/* The velocity that takes the host's body, in its coming step, to where Sinew's then is. */
static void order_to_follow(const snw_world *world, snw_host_body *report, double frame_s) {
    const world_body *body = world_body_at(world, report->body.slot);
    backend_motion own = world_body_motion(world, report->body.slot);
    own.pose = pose_after(body, &own, world_frame_remainder_s(world));
    snw_pose from = motion_in(world, report).pose;
    snw_vec3 travel = snw_sub(centre_of(body, own.pose), centre_of(body, from));
    /* One that was handed back and taken again within the frame has yet to be put at the pose in its report. */
    if (report->order == SNW_HOST_RESUME || frame_s == 0 ||
        snw_distance(travel, snw_scale(own.velocity, frame_s)) > MOST_CATCH_UP_M)
        give_order(report, SNW_HOST_JUMP, (backend_motion){pose_after(body, &own, -frame_s), own.velocity, own.spin});
    else
        give_order(report, SNW_HOST_FOLLOW,
                   (backend_motion){from, snw_scale(travel, 1 / frame_s),
                                    snw_scale(snw_rotation_between(from.rotation, own.pose.rotation), 1 / frame_s)});
    report->asleep = false;
}

snw_status snw_step_beside_host(snw_world *world, double frame_s, snw_host_body *bodies, size_t count,
                                snw_error *error) {
    if (!world || (count && !bodies) || !(frame_s >= 0 && isfinite(frame_s)) || world_is_in_callback(world))
        return error_set(error, SNW_BAD_ARGUMENT,
                         "a step needs a world, its reports and a finite time, and cannot be made in a tick callback");
    if (count && (bodies->struct_size < SIZE_THROUGH(snw_host_body, asleep) || bodies->struct_size > sizeof *bodies))
        return error_set(error, SNW_BAD_ARGUMENT, "snw_host_body.struct_size is %u: fill it with snw_init_host_body()",
                         bodies->struct_size);
    for (size_t i = 0; i < count; i++)
        RETURN_IF_FAILED(check_report(world, report_at(bodies, i), i, error));
    for (size_t i = 0; i < count; i++)
        take_report(world, report_at(bodies, i), frame_s);
    world_dismiss_unreported(world);
    snw_step_world(world, frame_s);
    for (size_t i = 0; i < count; i++) {
        snw_host_body *report = report_at(bodies, i);
        const world_body *body = world_find_body(world, report->body);
        if (!body) /* a tick callback has destroyed it */
            continue;
        if (body->motion == SNW_DYNAMIC && is_in_water(world, report->body))
            world_note_adopted(world, report->body.slot);
        if (world_mirror_of(world, report->body.slot)->adopted_tick)
            order_to_follow(world, report, frame_s);
    }
    return SNW_OK;
}
