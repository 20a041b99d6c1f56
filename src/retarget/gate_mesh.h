/* A slow, plain measure of the written mesh against the floor and the props. It skins the rig's own vertices with the
 * clip's own joints, and so shares none of the probes and bounds with which the solve searches the skin. */
#ifndef SINEW_RETARGET_GATE_MESH_H
#define SINEW_RETARGET_GATE_MESH_H

#include "retarget/gates.h"

typedef struct mesh_check {
    const snw_performance *result;
    snw_pose *joints;  /* in the frame that was last posed: what takes each from rest into the world */
    double *reaches_m; /* by joint: how far off the vertices lie that it moves */
    /* Both are sets of joints, in which every 64th shares a bit. */
    uint64_t low_joints; /* those whose vertices can reach the floor */
    uint64_t *movers;    /* by run of vertices: those that move any of it */
    snw_vec3 *vertices;
    bool has_vertices;
    int frame;
} mesh_check;

/* For a body with a skin. False when memory is out; close it either way. */
bool mesh_check_open(mesh_check *out, const snw_performance *result);
void mesh_check_close(mesh_check *check);
/* Offers the depth of the deepest skin in one frame. */
void mesh_check_surface(mesh_check *check, int frame, const surface *solid, finding *worst);

#endif
