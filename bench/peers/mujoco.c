/* MuJoCo: one model, and one mjData a man, shared out among the threads, which is how it scales best. The muscles are
 * torque-capped velocity servos under its implicit integrator. */
#include "frame/crowd.h"

#include <mujoco/mujoco.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct mujoco_crowd {
    crowd_def def;
    mjModel *model;
    mjData **men;
    pthread_t helper;
    pthread_barrier_t gate;
    bool has_helper, closing;
} mujoco_crowd;

static void write_link(FILE *xml, int link) {
    man_link part = man_link_at(link);
    snw_vec3 at = link ? snw_sub(part.centre, man_link_at(part.parent).centre) : part.centre;
    snw_vec3 pivot = snw_sub(part.pivot, part.centre);
    fprintf(xml, "<body name='%d' pos='%g %g %g'><geom type='box' size='%g %g %g' mass='%g' conaffinity='0'/>", link,
            at.x, at.y, at.z, part.half_size.x, part.half_size.y, part.half_size.z, part.mass_kg);
    if (link)
        fprintf(xml, "<joint name='%d' type='ball' pos='%g %g %g' range='0 %g'/>", link, pivot.x, pivot.y, pivot.z,
                part.cone_rad);
    else
        fputs("<freejoint/>", xml);
    for (int child = link + 1; child < MAN_LINKS; child++)
        if (man_link_at(child).parent == link)
            write_link(xml, child);
    fputs("</body>", xml);
}

static mjModel *build_model(const crowd_def *def) {
    char *text = NULL, message[512] = "";
    size_t size = 0;
    FILE *xml = open_memstream(&text, &size);
    fprintf(xml,
            "<mujoco><compiler angle='radian'/><size memory='2M'/>"
            "<option timestep='%.17g' gravity='0 -9.81 0' integrator='implicitfast'/>"
            "<default><geom friction='%g'/><joint armature='%g'/></default><worldbody><geom type='plane' size='0 0 1' "
            "zaxis='0 1 0'/>",
            MAN_STEP_S / def->substeps, MAN_FRICTION, def->armature_kg_m2);
    write_link(xml, 0);
    fputs("</worldbody><actuator>", xml);
    for (int link = 1; link < MAN_LINKS; link++)
        for (int axis = 0; axis < 3; axis++) {
            double strength = man_link_at(link).strength_n_m;
            fprintf(xml, "<velocity joint='%d' gear='%d %d %d' kv='%g' forcerange='%g %g'/>", link, axis == 0,
                    axis == 1, axis == 2, strength * def->servo_gain_s_per_rad, -strength, strength);
        }
    fputs("</actuator></mujoco>", xml);
    fclose(xml);
    mjSpec *spec = mj_parseXMLString(text, NULL, message, sizeof message);
    mjModel *model = spec ? mj_compile(spec, NULL) : NULL;
    if (!model) {
        fprintf(stderr, "MuJoCo: %s\n", spec ? mjs_getError(spec) : message);
        exit(1);
    }
    mj_deleteSpec(spec);
    free(text);
    return model;
}

static void step_share(mujoco_crowd *crowd, int first, int stride) {
    for (int man = first; man < crowd->def.count; man += stride)
        for (int substep = 0; substep < crowd->def.substeps; substep++)
            mj_step(crowd->model, crowd->men[man]);
}

static void *help(void *context) {
    mujoco_crowd *crowd = context;
    for (pthread_barrier_wait(&crowd->gate); !crowd->closing; pthread_barrier_wait(&crowd->gate)) {
        step_share(crowd, 1, 2);
        pthread_barrier_wait(&crowd->gate);
    }
    return NULL;
}

/* A servo that is too stiff blows up, which the table shows; MuJoCo would also write a log file. */
static void ignore_warning(const char *message) {
    (void)message;
}

static void *create_crowd(const crowd_def *def) {
    mju_user_warning = ignore_warning;
    mujoco_crowd *crowd = bench_allocate(1, sizeof *crowd);
    crowd->def = *def;
    crowd->model = build_model(def);
    crowd->men = bench_allocate((size_t)def->count, sizeof *crowd->men);
    for (int man = 0; man < def->count; man++)
        crowd->men[man] = mj_makeData(crowd->model);
    crowd->has_helper = def->thread_count > 1 && def->count > 1;
    if (crowd->has_helper) {
        pthread_barrier_init(&crowd->gate, NULL, 2);
        pthread_create(&crowd->helper, NULL, help, crowd);
    }
    return crowd;
}

static int find(const mujoco_crowd *crowd, int type, int link) {
    char name[16];
    snprintf(name, sizeof name, "%d", link);
    return mj_name2id(crowd->model, type, name);
}

static snw_quat read_quat(const mjtNum *wxyz) {
    return (snw_quat){wxyz[1], wxyz[2], wxyz[3], wxyz[0]};
}

static void control_crowd(void *context, double time_s) {
    mujoco_crowd *crowd = context;
    for (int link = 1; link < MAN_LINKS; link++) {
        int address = crowd->model->jnt_qposadr[find(crowd, mjOBJ_JOINT, link)];
        for (int man = 0; man < crowd->def.count; man++) {
            snw_quat turn = read_quat(crowd->men[man]->qpos + address);
            snw_vec3 spin = snw_unrotate(turn, man_muscle_spin(link, time_s, snw_quat_identity(), turn));
            mjtNum *control = crowd->men[man]->ctrl + 3 * (link - 1);
            control[0] = spin.x;
            control[1] = spin.y;
            control[2] = spin.z;
        }
    }
}

static void step_crowd(void *context) {
    mujoco_crowd *crowd = context;
    if (crowd->has_helper)
        pthread_barrier_wait(&crowd->gate);
    step_share(crowd, 0, crowd->has_helper ? 2 : 1);
    if (crowd->has_helper)
        pthread_barrier_wait(&crowd->gate);
}

static snw_pose get_link_pose(void *context, int man, int link) {
    mujoco_crowd *crowd = context;
    mjData *data = crowd->men[man];
    /* A step leaves the bodies' poses as they were before it. */
    mj_kinematics(crowd->model, data);
    int body = find(crowd, mjOBJ_BODY, link);
    const mjtNum *at = data->xpos + 3 * body;
    return snw_pose_mul(crowd->def.places[man],
                        snw_make_pose(snw_v3(at[0], at[1], at[2]), read_quat(data->xquat + 4 * body)));
}

static bool is_crowd_awake(void *context) {
    (void)context;
    return true;
}

static void destroy_crowd(void *context) {
    mujoco_crowd *crowd = context;
    if (crowd->has_helper) {
        crowd->closing = true;
        pthread_barrier_wait(&crowd->gate);
        pthread_join(crowd->helper, NULL);
        pthread_barrier_destroy(&crowd->gate);
    }
    for (int man = 0; man < crowd->def.count; man++)
        mj_deleteData(crowd->men[man]);
    mj_deleteModel(crowd->model);
    free(crowd->men);
    free(crowd);
}

const crowd_engine MUJOCO_CROWD = {create_crowd,  control_crowd,  step_crowd,
                                   get_link_pose, is_crowd_awake, destroy_crowd};
