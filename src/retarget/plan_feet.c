/* A planted foot's path on the body's own sole: flat, or rolling about its heel or its toe, and never sliding. */
#include "humanoid/bones.h"
#include "retarget/clearance.h"

#define ANGLE_SMOOTHING_S 0.04
/* Tilts well under this are capture error, and flatten out. */
#define FLAT_PITCH_RAD (8 * SNW_DEGREE)
#define FLAT_ROLL_RAD (30 * SNW_DEGREE)
/* A foot that lies on its side, or is turned over, keeps the performer's rotation. */
#define LYING_ROLL_RAD (40 * SNW_DEGREE)
#define LYING_PITCH_RAD (100 * SNW_DEGREE)
#define MOST_TOE_BEND_RAD (75 * SNW_DEGREE)
/* A toe that is slower than the first is down, and one faster than the second is not. */
#define TOE_STILL_M_S 0.17
#define TOE_MOVING_M_S 0.4
/* A still toe that is raised by more than this stands on its heel. */
#define HEEL_STAND_RAD (30 * SNW_DEGREE)
#define ANCHOR_MARGIN_M 0.01
#define OVERHANG_M 0.003
#define LEVEL_COSINE 0.999
/* An end of a planted foot that the plan raises stays this far up. */
#define SWINGING_END_M 0.005
#define FLAT_M 0.0005
#define CLEARING_STEP_S 0.07
enum { CLEARING_ROUNDS = 8 };

typedef struct foot_plan {
    draft *motion;
    const snw_span *span;
    const end_turns *turns;
    const surface *ground;
    const foot_shape *shape;
    frame_range range;
    int key, ending; /* counted from the span's start: its key frame, and the first of those that place it */
    int side;
    snw_quat tilt;    /* from level ground to this surface */
    snw_vec3 *angles; /* heading, pitch (toes up) and roll, by frame of the span */
    snw_vec3 *ankles;
    bool overhangs;             /* the heel is past an edge, and cannot be stood on */
    bool lying, keeps_toe_down; /* the second, for one that lies with its toes anywhere but up */
} foot_plan;

/* A frame's weight in the means that place the foot. */
static double weight_of(const foot_plan *plan, int i) {
    return i < plan->ending ? 0 : 1.0 / (range_length(plan->range) - plan->ending);
}

static snw_vec3 read_angles(snw_quat rotation) {
    snw_vec3 sideways = snw_rotate(rotation, VEC3_RIGHT), up = snw_rotate(rotation, VEC3_UP);
    return snw_v3(atan2(-sideways.z, sideways.x), atan2(snw_rotate(rotation, VEC3_FORWARD).y, up.y),
                  asin(snw_clamp(sideways.y, -1, 1)));
}

static snw_quat make_rotation(const foot_plan *plan, snw_vec3 angles) {
    snw_quat lean =
        snw_quat_mul(snw_quat_from_axis(snw_v3(0, 0, 1), angles.z), snw_quat_from_axis(VEC3_RIGHT, angles.y));
    return snw_quat_mul(plan->tilt, snw_quat_mul(quat_from_yaw(angles.x), lean));
}

/* Nothing for a small angle, and nearly all of a large one. */
static double beyond_noise(double angle, double noise) {
    double weight = angle * angle * angle * angle;
    return angle * weight / (weight + noise * noise * noise * noise);
}

static double toe_stillness(const foot_plan *plan, int frame) {
    const snw_performance *take = plan->motion->take;
    int reach = frames_in(1.0 / 30, take->rate_hz);
    double moved = snw_distance(limb_point(take, plan->span->limb, frame - reach),
                                limb_point(take, plan->span->limb, frame + reach));
    return 1 - smoothstep(TOE_STILL_M_S, TOE_MOVING_M_S, moved * take->rate_hz / (2 * reach) / take->body.size);
}

static void read_foot(foot_plan *plan) {
    int count = range_length(plan->range);
    double heading = 0, mean_roll = 0, mean_pitch = 0;
    for (int i = 0; i < count; i++) {
        snw_quat rotation = draft_at(plan->motion, plan->range.first + i)->rotations[leg_bone(plan->side, LINK_END)];
        snw_vec3 angles = read_angles(snw_quat_mul(snw_quat_inverse(plan->tilt), rotation));
        heading += wrap_angle(angles.x - heading);
        plan->angles[i] = snw_v3(heading, angles.y, angles.z);
        mean_roll += fabs(angles.z) * weight_of(plan, i);
        mean_pitch += fabs(angles.y) * weight_of(plan, i);
    }
    plan->lying = mean_roll > LYING_ROLL_RAD || mean_pitch > LYING_PITCH_RAD;
    snw_quat middle = draft_at(plan->motion, plan->range.first + plan->key)->rotations[leg_bone(plan->side, LINK_END)];
    plan->keeps_toe_down = plan->lying && snw_rotate(middle, VEC3_FORWARD).y < sin(HEEL_STAND_RAD);
}

/* A flat foot keeps its heading, unless the span is a pivot or a drag. A raised heel is free to swing. */
static double freedom_to_turn(const foot_plan *plan, double pitch, double stillness, double pivoting) {
    if (plan->span->type == SNW_SPAN_DRAG)
        return 1;
    double lifted = smoothstep(FLAT_PITCH_RAD / 2, 2 * FLAT_PITCH_RAD, fabs(pitch)) * (pitch < 0 ? 1 : 1 - stillness);
    if (plan->span->pivot == SNW_PIVOT_HEEL && pitch > -FLAT_PITCH_RAD)
        return mix(lifted, 1 - stillness, pivoting);
    return plan->span->pivot == SNW_PIVOT_TOE ? mix(lifted, 1, pivoting) : lifted;
}

/* A pivot counts only while its turn is still to come or just past. So the end of a long plant is the same whether or
 * not its start, with the turn, was cut off. Fills `out[i].x`. */
static void find_pivoting(const foot_plan *plan, snw_vec3 *out) {
    int count = range_length(plan->range), reach = frames_in(DECIDING_S, plan->motion->take->rate_hz);
    double least = INFINITY, most = -INFINITY;
    for (int i = count - 1, seen = count; i >= 0; i--) {
        for (; seen > 0 && seen > i - reach; seen--) {
            least = min_of(least, plan->angles[seen - 1].x);
            most = max_of(most, plan->angles[seen - 1].x);
        }
        out[i].x = smoothstep(PIVOT_TURN_RAD, 1.15 * PIVOT_TURN_RAD, most - least);
    }
    /* A pivot that turns too little to be found was asked for. */
    for (int i = 0; i < count && (most - least < 0.9 * PIVOT_TURN_RAD || plan->motion->take->has_props); i++)
        out[i].x = 1;
}

/* With no skin, a heel that never comes quite down is taken to be down where it is lowest: from a moment ago to the end
 * of the span. `spare` is as long as the span. */
static void lower_heel(foot_plan *plan, snw_vec3 *spare) {
    int count = range_length(plan->range), reach = frames_in(DECIDING_S, plan->motion->take->rate_hz);
    for (int i = count - 1; i >= 0; i--)
        spare[i].x = min_of(i + 1 < count ? max_of(spare[i + 1].x, plan->angles[i].y) : plan->angles[i].y, 0);
    for (int i = 0; i < count; i++) {
        double flattest = spare[i > reach ? i - reach : 0].x;
        plan->angles[i].y =
            min_of(plan->angles[i].y - flattest * foot_tilt_doubt(flattest), max_of(plan->angles[i].y, 0));
    }
}

/* The toes' joint is above the sole, so a roll about it swings the heel to one side, by this angle. */
static double heel_swing(const foot_plan *plan, double roll) {
    snw_vec3 line = snw_sub(plan->shape->heel, plan->shape->toe);
    snw_vec3 rolled = snw_rotate(snw_quat_from_axis(snw_v3(0, 0, 1), roll), line);
    return (rolled.x - line.x) * line.z / (line.x * line.x + line.z * line.z + 1e-9);
}

static void settle_angles(foot_plan *plan) {
    int count = range_length(plan->range), reach = frames_in(ANGLE_SMOOTHING_S, plan->motion->take->rate_hz);
    snw_vec3 *angles = plan->angles, *stillness = plan->ankles, *spare = plan->motion->scratch[2];
    for (int i = 0; i < count; i++)
        stillness[i] = snw_v3(toe_stillness(plan, plan->range.first + i), 0, 0);
    smooth_vectors(stillness, spare, count, reach, false);
    smooth_vectors(angles, spare, count, (int)(ANGLE_SMOOTHING_S * plan->motion->take->rate_hz + 0.5) / 2 * 2, false);
    if (!plan->motion->take->body.rig->skin.vertex_count)
        lower_heel(plan, spare);
    find_pivoting(plan, spare);
    double heading = angles[0].x, own_heading = heading, mean_miss = 0;
    for (int i = 0; i < count; i++) {
        double pitch = beyond_noise(angles[i].y, FLAT_PITCH_RAD);
        if (pitch > 0)
            pitch *= plan->overhangs
                         ? 0
                         : 1 - stillness[i].x * (1 - smoothstep(HEEL_STAND_RAD, 1.5 * HEEL_STAND_RAD, pitch));
        heading += (angles[i].x - own_heading) * freedom_to_turn(plan, pitch, stillness[i].x, spare[i].x);
        own_heading = angles[i].x;
        mean_miss += (own_heading - heading) * weight_of(plan, i);
        angles[i] = snw_v3(heading, pitch, beyond_noise(angles[i].z, FLAT_ROLL_RAD));
    }
    for (int i = 0; i < count; i++)
        angles[i].x += mean_miss - heel_swing(plan, angles[i].z);
}

/* A flat foot rests on both ends, and turns about the one that its span names. */
static bool is_heel_lower(const foot_plan *plan, snw_quat rotation) {
    snw_vec3 toe_to_heel = snw_rotate(rotation, snw_sub(plan->shape->heel, plan->shape->toe));
    double heel_height = snw_dot(toe_to_heel, snw_rotate(plan->tilt, VEC3_UP)) + plan->shape->toe_height;
    return !plan->keeps_toe_down && !plan->overhangs &&
           heel_height < (plan->span->pivot == SNW_PIVOT_HEEL ? FLAT_M : -FLAT_M);
}

static bool rests_on_heel(const foot_plan *plan, int i) {
    return draft_at(plan->motion, plan->range.first + i)->goals[plan->side].on_heel;
}

static snw_vec3 pivot_point(const foot_plan *plan, int i) {
    return rests_on_heel(plan, i) ? plan->shape->heel : plan->shape->toe;
}

static snw_quat planned_rotation(const foot_plan *plan, int i) {
    int index = performance_index(plan->motion->take, plan->range.first + i);
    return snw_quat_mul(snw_quat_from_vector(plan->turns->end[index]),
                        plan->motion->frames[index].rotations[leg_bone(plan->side, LINK_END)]);
}

/* Toes lie as `flat` has them. On the performer's own skeleton they keep their turn against the foot, unless that
 * points them further down than the ground allows. */
static snw_quat plan_toes(const foot_plan *plan, snw_quat kept, snw_vec3 flat) {
    if (!plan->motion->shares_skeleton)
        return make_rotation(plan, flat);
    double room = asin(snw_clamp((plan->shape->toe_height + plan->shape->tip.y) / snw_length(plan->shape->tip), 0, 1));
    double lacking = min_of(flat.y, 0) - room - read_angles(snw_quat_mul(snw_quat_inverse(plan->tilt), kept)).y;
    return snw_quat_mul(kept, snw_quat_from_axis(VEC3_RIGHT, max_of(lacking, 0)));
}

/* Turns the foot and toes, and chains the ankle's path so that whichever end is down stays where it was. Returns the
 * mean offset from that path to the draft's own. */
static snw_vec3 roll_foot(foot_plan *plan) {
    snw_vec3 mean_offset = VEC3_ZERO, normal = snw_rotate(plan->tilt, VEC3_UP), ankle = VEC3_ZERO;
    snw_quat before = snw_quat_identity();
    for (int i = 0, count = range_length(plan->range); i < count; i++) {
        int frame = plan->range.first + i, index = performance_index(plan->motion->take, frame);
        const snw_quat *own = &plan->motion->frames[index].rotations[leg_bone(plan->side, LINK_END)];
        snw_vec3 angles = plan->angles[i];
        snw_quat rotation = plan->lying ? *own : make_rotation(plan, angles);
        plan->motion->frames[index].goals[plan->side].on_heel = is_heel_lower(plan, rotation);
        snw_vec3 pivot = pivot_point(plan, i);
        angles.y = angles.y > 0 ? angles.y : min_of(angles.y + MOST_TOE_BEND_RAD, 0);
        plan->turns->end[index] = snw_rotation_between(*own, rotation);
        snw_quat toes = plan->motion->frames[index].rotations[leg_bone(plan->side, LINK_TIP)];
        snw_quat carried = snw_quat_mul(snw_quat_from_vector(plan->turns->end[index]), toes);
        plan->turns->toes[index] = plan->lying || !plan->shape->has_toes
                                       ? VEC3_ZERO
                                       : snw_rotation_between(toes, plan_toes(plan, carried, angles));
        /* A foot that comes down from its heel turns about that until it is flat. */
        snw_vec3 fixed = i && rests_on_heel(plan, i - 1) ? plan->shape->heel : pivot;
        ankle = snw_add(ankle, snw_sub(snw_rotate(before, fixed), snw_rotate(rotation, fixed)));
        double clearance = rests_on_heel(plan, i) ? 0 : plan->shape->toe_height;
        ankle = snw_add_scaled(ankle, normal, clearance - snw_dot(snw_add(ankle, snw_rotate(rotation, pivot)), normal));
        plan->ankles[i] = ankle;
        before = rotation;
        snw_vec3 drafted = draft_bone(plan->motion, frame, leg_bone(plan->side, LINK_END)).position;
        mean_offset = snw_add_scaled(mean_offset, snw_sub(drafted, ankle), weight_of(plan, i));
    }
    return mean_offset;
}

/* The push along the ground that takes the foot, the toes and the lower shin out of one prop. */
static snw_vec3 push_from_prop(const foot_plan *plan, const surface *solid, int i, snw_vec3 offset) {
    const draft *motion = plan->motion;
    int frame = plan->range.first + i;
    snw_bone shin = leg_bone(plan->side, LINK_LOWER), foot = next_in_chain(shin);
    snw_pose poses[3] = {{.rotation = draft_at(motion, frame)->rotations[shin]},
                         {snw_add(plan->ankles[i], offset), planned_rotation(plan, i)}};
    poses[0].position = snw_sub(poses[1].position, snw_rotate(poses[0].rotation, motion->offsets[foot]));
    poses[2] = snw_make_pose(snw_transform(poses[1], motion->offsets[next_in_chain(foot)]), poses[1].rotation);
    if (plan->shape->has_toes)
        poses[2].rotation =
            snw_quat_mul(snw_quat_from_vector(plan->turns->toes[performance_index(motion->take, frame)]),
                         draft_at(motion, frame)->rotations[next_in_chain(foot)]);
    snw_vec3 push = VEC3_ZERO;
    for (int link = 0; link < 3; link++) {
        snw_bone bone = leg_bone(plan->side, LINK_LOWER + link);
        capsule shapes[2] = {motion->body.capsules[bone], motion->take->body.capsules[bone]};
        for (int who = 0; who < 2 && link == 0; who++) {
            snw_vec3 *top = shapes[who].start.y > shapes[who].end.y ? &shapes[who].start : &shapes[who].end;
            *top = snw_lerp(shapes[who].start, shapes[who].end, 0.5);
        }
        surface_gap gap = sided_gap(solid, capsule_place(poses[link], shapes[0]),
                                    capsule_place(performance_bone(motion->take, frame, bone), shapes[1]));
        double depth = ANCHOR_MARGIN_M * motion->body.size - gap.distance;
        snw_vec3 along = vec3_reject(gap.normal, snw_rotate(plan->tilt, VEC3_UP));
        if (depth > 0 && depth * snw_length(along) > snw_length(push))
            push = snw_scale(along, depth);
    }
    return push;
}

static snw_vec3 clear_of_props(const foot_plan *plan, snw_vec3 offset) {
    const snw_performance *take = plan->motion->take;
    int last = range_length(plan->range) - 1, samples = last / frames_in(CLEARING_STEP_S, take->rate_hz) + 1;
    snw_vec3 before = {INFINITY, 0, 0};
    for (int round = 0; round < CLEARING_ROUNDS && snw_distance(offset, before) > FLAT_M; round++) {
        before = offset;
        for (const surface *solid = take->surfaces; solid < take->surfaces + take->surface_count; solid++) {
            if (solid->kind == SURFACE_FLOOR || solid == plan->ground || solid->path ||
                !surface_is_near(solid, snw_add(plan->ankles[0], offset), plan->motion->body.rig->leg_length_m))
                continue;
            for (int sample = 0; sample <= samples; sample++)
                offset = snw_add(offset, push_from_prop(plan, solid, (int)((int64_t)last * sample / samples), offset));
        }
    }
    return offset;
}

/* `offset` carries the origin of the rolled path, which lies on the ground's plane. */
static snw_vec3 place_on_ground(const foot_plan *plan, snw_vec3 offset) {
    const snw_performance *take = plan->motion->take;
    int middle = plan->key;
    if (span_is_on_inferred_support(take, plan->span)) {
        double own_height =
            limb_gap(take, plan->span->limb, SNW_SPAN_PLANT, plan->range.first + middle, take->surfaces).distance;
        offset.y = plan->motion->scale * own_height + plan_anchor_edit(plan->motion, plan->span, plan->range).y;
        return offset;
    }
    snw_vec3 toe = snw_add(plan->ankles[middle], snw_rotate(planned_rotation(plan, middle), plan->shape->toe));
    toe = vec3_reject(toe, snw_rotate(plan->tilt, VEC3_UP));
    snw_vec3 own = limb_point(take, plan->span->limb, plan->range.first + middle);
    return clear_of_props(plan, snw_sub(plan_on_same_face(plan->ground, own, snw_add(toe, offset)), toe));
}

static double room_to_pitch(const foot_plan *plan, int i) {
    snw_vec3 line = snw_rotate(planned_rotation(plan, i), snw_sub(plan->shape->heel, plan->shape->toe));
    double raised =
        (snw_dot(line, snw_rotate(plan->tilt, VEC3_UP)) + plan->shape->toe_height) * (rests_on_heel(plan, i) ? -1 : 1);
    return plan->lying || plan->overhangs ? INFINITY : max_of(raised - SWINGING_END_M, 0) / (snw_length(line) + 1e-9);
}

static snw_vec3 lay_foot(foot_plan *plan) {
    read_foot(plan);
    if (!plan->lying)
        settle_angles(plan);
    return place_on_ground(plan, snw_add(roll_foot(plan), plan_anchor_edit(plan->motion, plan->span, plan->range)));
}

static bool stands_on_air(const foot_plan *plan, snw_vec3 offset) {
    for (int i = 0; plan->ground->kind != SURFACE_FLOOR && !plan->lying && i < range_length(plan->range); i++) {
        snw_pose foot = snw_make_pose(snw_add(plan->ankles[i], offset), planned_rotation(plan, i));
        if (rests_on_heel(plan, i) &&
            surface_gap_to_point(plan->ground, snw_transform(foot, plan->shape->heel)).distance > OVERHANG_M)
            return true;
    }
    return false;
}

void plan_foot_span(draft *motion, const snw_span *span, int surface_index, const end_turns *turns) {
    const snw_performance *take = motion->take;
    foot_plan plan = {.motion = motion,
                      .span = span,
                      .turns = turns,
                      .ground = &take->surfaces[surface_index],
                      .shape = &motion->body.feet[span->limb],
                      .range = performance_range(take, span),
                      .side = (int)span->limb,
                      .angles = motion->scratch[0],
                      .ankles = motion->scratch[1]};
    plan.key = range_key_frame(take, plan.range) - plan.range.first;
    plan.ending = range_ending(take, plan.range).first - plan.range.first;
    snw_vec3 own = limb_point(take, span->limb, plan.range.first + plan.key);
    plan.tilt = quat_from_to(VEC3_UP, surface_gap_to_point(plan.ground, own).normal);
    snw_vec3 offset = lay_foot(&plan);
    plan.overhangs = stands_on_air(&plan, offset);
    if (plan.overhangs)
        offset = lay_foot(&plan);
    bool is_level = snw_rotate(plan.tilt, VEC3_UP).y > LEVEL_COSINE;
    for (int i = 0; i < range_length(plan.range); i++) {
        int frame = plan.range.first + i;
        snw_vec3 pivot = snw_add(plan.ankles[i], snw_rotate(planned_rotation(&plan, i), pivot_point(&plan, i)));
        draft_at(motion, frame)->goals[plan.side] =
            (end_goal){.target = snw_sub(snw_add(pivot, offset), draft_shift(motion, frame)),
                       .kind = span->type == SNW_SPAN_DRAG ? GOAL_SLIDE : GOAL_PIN,
                       .on_heel = rests_on_heel(&plan, i),
                       .surface = surface_index,
                       .hold = 1,
                       .room_rad = (float)room_to_pitch(&plan, i),
                       .ground_m = is_level ? (float)offset.y : 0,
                       .flat = plan.lying ? 0 : (float)(1 - smoothstep(0, 2 * FLAT_PITCH_RAD, -plan.angles[i].y))};
    }
}
