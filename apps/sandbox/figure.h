/* A posed rig as triangles: its skin, or its capsules where it has none. */
#ifndef SINEW_SANDBOX_FIGURE_H
#define SINEW_SANDBOX_FIGURE_H

#include "mesh.h"
#include "sinew/rig.h"

/* Scaled about its pelvis. The head's vertices get no alpha, so that its owner can be spared the sight of them. */
void figure_add(mesh *out, const snw_rig *rig, const snw_body_pose *pose, double scale);

#endif
