/* Rigs cut the trunk into bones at different heights. A bone that copied its namesake would bow too little or too much,
 * so each takes the mean rotation of the stretch of the performer's trunk that it covers. */
#ifndef SINEW_RETARGET_TRUNK_H
#define SINEW_RETARGET_TRUNK_H

#include "contact/body_shape.h"

enum { TRUNK_BONES = SNW_BONE_UPPER_CHEST + 1 };

typedef struct trunk_map {
    double shares[TRUNK_BONES][TRUNK_BONES]; /* by the body's bone, then the performer's */
} trunk_map;

trunk_map trunk_map_measure(const snw_rig_info *performer, const snw_rig_info *body);
void trunk_map_apply(const trunk_map *map, const snw_pose *performer_bones, snw_body_pose *pose);

#endif
