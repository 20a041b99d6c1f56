/* Whether the result stays out of the floor and the props, between frames too, and on the performer's side of poles. */
#include "retarget/gate_mesh.h"

#define SWEEP_STEP_M 0.01
#define OWN_CROSSING_S 0.25
#define ON_POLE_M 0.03
/* The skin is searched on every frame, and the whole mesh is measured this often. */
#define MESH_CHECK_S 1.0
enum { MOST_SWEEP_STEPS = 64 };

typedef struct frame_findings {
    finding floor, prop, crossing, side;
} frame_findings;

static capsule volume_at(const snw_performance *who, int frame, snw_bone bone) {
    return capsule_place(performance_bones(who, frame)[bone], who->body.capsules[bone]);
}

static void check_floor(const snw_performance *result, int frame, finding *worst) {
    const snw_pose *bones = performance_bones(result, frame);
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        if (bones[bone].position.y > result->body.reach[bone] + result->body.feet[0].toe_height)
            continue;
        const foot_shape *foot = &result->body.feet[side_of_bone(bone)];
        double height;
        if (!bone_is_foot(bone))
            height = surface_gap_to_capsule(result->surfaces, volume_at(result, frame, bone)).distance;
        else if (link_of_bone(bone) == LINK_END)
            height = sole_height(result, side_of_bone(bone), frame);
        else
            height = foot->has_toes ? snw_transform(bones[bone], foot->tip).y : 0;
        finding_offer(worst, -1000 * height, frame, snw_get_bone_name(bone));
    }
}

static void check_skin(const inspection *job, gate_id id, int frame, const surface *solid, finding *worst) {
    replay *result = job->replay;
    /* Nothing shallower than this could raise the gate's value, or fail it. */
    double within = -min_of(job->gates->gates[id].value, job->gates->gates[id].limit - 1) / 1000;
    const body_shape *body = &result->played.body;
    const snw_pose *bones = performance_bones(&result->played, frame);
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        double margin = body->skin->parts[bone].margin;
        if (surface_is_near(solid, bones[bone].position, body->reach[bone] + margin) &&
            surface_gap_to_capsule(solid, volume_at(&result->played, frame, bone)).distance < margin + within)
            finding_offer(worst, -1000 * skin_gap_to_surface(replay_skin(result, frame), bone, solid, within).distance,
                          frame, snw_get_bone_name(bone));
    }
}

static void check_sweep(const snw_performance *result, int frame, snw_bone bone, const surface *solid,
                        frame_findings *found) {
    const snw_pose *bones = performance_bones(result, frame), *before = performance_bones(result, frame - 1);
    bool is_cut = snw_distance(pelvis_of(bones), pelvis_of(before)) > result->body.rig->leg_length_m / 2;
    capsule now = volume_at(result, frame, bone), then = is_cut ? now : volume_at(result, frame - 1, bone);
    double moved = max_of(snw_distance(now.start, then.start), snw_distance(now.end, then.end));
    int steps = (int)min_of(moved / SWEEP_STEP_M + 1, MOST_SWEEP_STEPS);
    for (int step = 0; step < steps; step++) {
        surface_gap gap = surface_gap_to_capsule(solid, capsule_lerp(now, then, (double)step / steps));
        if (gap.distance > moved)
            return;
        /* Skin is measured by itself, but a pole could pass between its probes, or between two frames. */
        if (!result->body.skin || solid->kind == SURFACE_POLE)
            finding_offer(&found->prop, -1000 * gap.distance, frame, snw_get_bone_name(bone));
        if (gap.distance < 0)
            finding_offer(&found->crossing, surface_gap_to_point(solid, gap.point).distance < 0, frame,
                          snw_get_bone_name(bone));
    }
}

static void check_prop(const snw_performance *result, int frame, const surface *solid, frame_findings *found) {
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_vec3 joint = performance_bones(result, frame)[bone].position;
        double step = snw_distance(joint, performance_bones(result, frame - 1)[bone].position);
        if (!surface_is_near(solid, joint, result->body.reach[bone] + step))
            continue;
        if (!bone_is_foot(bone) || solid->kind == SURFACE_POLE)
            check_sweep(result, frame, bone, solid, found);
        else if (result->body.skin)
            continue;
        else if (link_of_bone(bone) == LINK_END)
            finding_offer(
                &found->prop,
                -1000 *
                    limb_gap(result, SNW_LIMB_LEFT_FOOT + side_of_bone(bone), SNW_SPAN_PLANT, frame, solid).distance,
                frame, snw_get_bone_name(bone));
        else if (result->body.feet[side_of_bone(bone)].has_toes)
            finding_offer(&found->prop,
                          -1000 * surface_gap_to_point(solid, snw_transform(performance_bones(result, frame)[bone],
                                                                            result->body.feet[side_of_bone(bone)].tip))
                                      .distance,
                          frame, snw_get_bone_name(bone));
    }
}

/* Where the bone ends: at the next joint, or for the last of a limb at the far end of its capsule. */
static snw_vec3 bone_end(const snw_performance *who, int frame, snw_bone bone) {
    const snw_pose *bones = performance_bones(who, frame);
    if (bone_is_last(bone))
        return snw_transform(bones[bone], who->body.capsules[bone].end);
    return bones[chain_of_bone(bone) >= 0                 ? next_in_chain(bone)
                 : bone_is_in(bone, BOTH_SIDES(SHOULDER)) ? arm_bone(bone == SNW_BONE_RIGHT_SHOULDER, LINK_UPPER)
                                                          : bone + 1]
        .position;
}

static bool is_beside(const surface *pole, snw_vec3 point) {
    return fabs(snw_dot(snw_sub(point, pole->pose.position), pole->axis)) <= pole->half_size.y;
}

/* Where the performer's own hand is on the pole, the capture cannot tell its side or the forearm's. A grip's corridor
 * does. */
static bool has_a_side(const snw_performance *take, int frame, snw_bone bone, const surface *pole) {
    return !bone_is_in(bone, BOTH_SIDES(LOWER_ARM) | BOTH_SIDES(HAND)) ||
           surface_gap_to_capsule(pole, volume_at(take, frame, arm_bone(side_of_bone(bone), LINK_END))).distance >
               ON_POLE_M * take->body.size;
}

/* A bone is on the wrong side if it cannot be slid onto the performer's without passing through the pole: that is, if
 * the pole stands within the outline of the two. The sum of signed crossings of one half plane tells. */
static void check_sides(const inspection *job, int frame, const surface *pole, finding *worst) {
    snw_vec3 x = snw_rotate(pole->pose.rotation, VEC3_RIGHT), z = snw_cross(x, pole->axis);
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        snw_vec3 own = pole_radial(pole, performance_bones(job->take, frame)[bone].position);
        double distance = snw_length(own),
               solved =
                   snw_dot(own, snw_sub(performance_bones(&job->result, frame)[bone].position, pole->pose.position));
        if (distance > 2 * job->take->body.reach[bone] && solved > 2 * job->result.body.reach[bone] * distance)
            continue;
        snw_vec3 corners[4] = {performance_bones(job->take, frame)[bone].position, bone_end(job->take, frame, bone),
                               bone_end(&job->result, frame, bone),
                               performance_bones(&job->result, frame)[bone].position};
        int turns = 0;
        for (int i = 0; i < 4; i++) {
            snw_vec3 a = snw_sub(corners[i], pole->pose.position),
                     b = snw_sub(corners[(i + 1) % 4], pole->pose.position);
            double az = snw_dot(a, z), bz = snw_dot(b, z);
            if ((az > 0) != (bz > 0) && mix(snw_dot(a, x), snw_dot(b, x), az / (az - bz)) > 0)
                turns += az > 0 ? 1 : -1;
        }
        /* The tip of a limb that stops short of the pole is on neither side. */
        bool stops_short =
            bone_is_last(bone) && snw_dot(pole_radial(pole, corners[2]), snw_sub(corners[2], corners[3])) < 0;
        if (turns && !stops_short && has_a_side(job->take, frame, bone, pole) && is_beside(pole, corners[1]) &&
            is_beside(pole, corners[2]))
            finding_offer(worst, 1, frame, snw_get_bone_name(bone));
    }
}

static bool take_crosses_near(const snw_performance *take, int middle) {
    frame_findings found = {0};
    int reach = frames_in(OWN_CROSSING_S, take->rate_hz);
    for (int frame = middle - reach; frame <= middle + reach; frame++)
        for (int i = 0; i < take->surface_count; i++)
            for (snw_bone bone = 0;
                 bone < SNW_BODY_BONE_COUNT && take->surfaces[i].kind != SURFACE_FLOOR && !take->surfaces[i].path;
                 bone++)
                if (!bone_is_hand(bone))
                    check_sweep(take, frame, bone, &take->surfaces[i], &found);
    return found.crossing.value > 0;
}

void gates_check_clearance(inspection *job) {
    const snw_performance *result = &job->result;
    frame_findings stretches = {0};
    mesh_check mesh = {0};
    job->gates->out_of_memory |= result->body.skin && !mesh_check_open(&mesh, result);
    for (int frame = 0; frame <= result->period && !job->gates->out_of_memory; frame++) {
        frame_findings found = {0};
        bool checks_mesh = result->body.skin && frame < result->period &&
                           (result->period - 1 - frame) % frames_in(MESH_CHECK_S, result->rate_hz) == 0;
        if (checks_mesh)
            mesh_check_surface(&mesh, frame, result->surfaces, &found.floor);
        if (frame < result->period && result->body.skin)
            check_skin(job, GATE_FLOOR, frame, result->surfaces, &found.floor);
        else if (frame < result->period)
            check_floor(result, frame, &found.floor);
        for (int i = 0; i < result->surface_count && frame < result->period; i++) {
            surface moved;
            const surface *solid = surface_at(&result->surfaces[i], frame, &moved);
            double range = result->body.rig->stature_m + result->body.rig->arm_length_m;
            if (solid->kind == SURFACE_FLOOR ||
                !surface_is_near(solid, pelvis_of(performance_bones(result, frame)), range))
                continue;
            check_prop(result, frame, solid, &found);
            if (result->body.skin)
                check_skin(job, GATE_PROP, frame, solid, &found.prop);
            if (checks_mesh)
                mesh_check_surface(&mesh, frame, solid, &found.prop);
            if (solid->kind == SURFACE_POLE)
                check_sides(job, frame, solid, &found.side);
        }
        gates_follow(job, GATE_FLOOR, &stretches.floor, found.floor);
        gates_follow(job, GATE_PROP, &stretches.prop, found.prop);
        if (found.crossing.value > stretches.crossing.value && take_crosses_near(job->take, frame))
            found.crossing.cause = "; the performer passes through it too, so move the prop";
        gates_follow(job, GATE_CROSSINGS, &stretches.crossing, found.crossing);
        gates_follow(job, GATE_SIDES, &stretches.side, found.side);
    }
    mesh_check_close(&mesh);
}
