/* What a drawn foot stands on. */
#include "player/estimate/legs.h"

foot_ground ground_under_sole(const leg_proportions *leg, const leg_goal *goal, footing place) {
    if (!goal->find_ground)
        return (foot_ground){goal->ground_height, VEC3_UP};
    foot_ground highest = goal->find_ground(goal->context, place.ball);
    snw_vec3 ahead = snw_rotate(quat_from_yaw(place.yaw), VEC3_FORWARD);
    const double ends_m[] = {leg->toes_m, -leg->heel_m};
    for (size_t k = 0; k < COUNT_OF(ends_m); k++) {
        foot_ground end = goal->find_ground(goal->context, snw_add_scaled(place.ball, ahead, ends_m[k]));
        /* The height that its plane has under the ball. */
        end.height += snw_dot(end.normal, ahead) * ends_m[k] / end.normal.y;
        highest = end.height > highest.height ? end : highest;
    }
    return highest;
}
