/* Two controllers are not joined by the thing that they hold, so they ask for two poses of it. The leading hand gives
 * its place and its roll, and the line between the hands gives its aim. Without that, the wrists would fight. */
#include "player/hands/hands.h"

/* Hands that are closer together than this say little of the aim, and the leading wrist gives it. */
#define AIM_FROM_M 0.05
#define AIM_TO_M 0.15

static void agree(const grasp_state *grasp, int lead, snw_pose *leading, snw_pose *helping) {
    const hold *first = &grasp->hands[lead].held, *second = &grasp->hands[1 - lead].held;
    snw_pose first_fist = snw_pose_mul(*leading, fist_in_palm(first, lead));
    snw_pose second_fist = snw_pose_mul(*helping, fist_in_palm(second, 1 - lead));
    snw_vec3 span = snw_sub(second->seat.position, first->seat.position);
    snw_vec3 wanted = snw_sub(second_fist.position, first_fist.position);
    snw_quat by_wrist = snw_quat_mul(first_fist.rotation, snw_quat_inverse(first->seat.rotation));
    snw_quat by_line = quat_swing_to(by_wrist, span, snw_normalize_or(wanted, VEC3_UP));
    snw_quat thing =
        snw_slerp(by_wrist, by_line, smoothstep(AIM_FROM_M, AIM_TO_M, min_of(snw_length(span), snw_length(wanted))));
    first_fist.rotation = snw_quat_mul(thing, first->seat.rotation);
    snw_quat seated = snw_quat_mul(thing, second->seat.rotation);
    if (second->grip.rotation == SNW_GRIP_TURNS) {
        snw_vec3 axis = snw_rotate(thing, second->grip.axis);
        double twist = quat_twist_angle(snw_quat_mul(second_fist.rotation, snw_quat_inverse(seated)), axis);
        seated = snw_quat_mul(snw_quat_from_axis(axis, twist), seated);
    }
    if (second->grip.rotation != SNW_GRIP_PIVOTS)
        second_fist.rotation = seated;
    if (!second->grip.slides)
        second_fist.position = snw_add(first_fist.position, snw_rotate(thing, span));
    *leading = snw_pose_mul(first_fist, snw_pose_inverse(fist_in_palm(first, lead)));
    *helping = snw_pose_mul(second_fist, snw_pose_inverse(fist_in_palm(second, 1 - lead)));
}

void aim_with_both_hands(const grasp_state *grasp, pose_span palms[2]) {
    const hold *left = &grasp->hands[SNW_LEFT].held, *right = &grasp->hands[SNW_RIGHT].held;
    if (!holds_with_both_hands(grasp) || left->is_anchored || left->grip_index == SNW_NO_GRIP ||
        right->grip_index == SNW_NO_GRIP)
        return;
    bool left_helps = left->grip.slides != right->grip.slides ? left->grip.slides : left->is_second;
    int lead = left_helps ? SNW_RIGHT : SNW_LEFT;
    agree(grasp, lead, &palms[lead].start, &palms[1 - lead].start);
    agree(grasp, lead, &palms[lead].end, &palms[1 - lead].end);
}
