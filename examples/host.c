/* Sinew beside another engine. The engine here is a toy, whose one crate flies at the player's chest. */
#include <sinew/sinew.h>

#include <stdio.h>

enum { MOST_REGIONS = 16, FRAME_HZ = 90 };

typedef struct crate {
    snw_pose pose;
    snw_vec3 velocity, spin;
    bool is_taken;
    snw_body_id copy;
} crate;

static void step_toy_engine(crate *own, double frame_s) {
    own->velocity.y -= own->is_taken ? 0 : 9.81 * frame_s;
    own->pose.position = snw_add_scaled(own->pose.position, own->velocity, frame_s);
    own->pose.rotation = snw_quat_mul(snw_quat_from_vector(snw_scale(own->spin, frame_s)), own->pose.rotation);
}

static bool is_inside(snw_vec3 point, const snw_region *region) {
    return point.x > region->min_m.x && point.y > region->min_m.y && point.z > region->min_m.z &&
           point.x < region->max_m.x && point.y < region->max_m.y && point.z < region->max_m.z;
}

static snw_status mirror_box(snw_world *world, snw_vec3 size, snw_pose pose, double mass_kg, snw_body_id *out_copy,
                             snw_error *error) {
    snw_shape_def shape;
    snw_init_shape_def(&shape, sizeof shape);
    shape.size_m = size;
    snw_body_def def;
    snw_init_body_def(&def, sizeof def);
    def.shape = &shape;
    def.pose = pose;
    def.motion = mass_kg > 0 ? SNW_DYNAMIC : SNW_STATIC;
    def.mass_kg = mass_kg;
    def.mirrored = true;
    return snw_create_body(world, &def, out_copy, error);
}

static snw_status run_frame(snw_world *world, crate *own, double frame_s, snw_error *error) {
    /* 1. Find the bodies to report: those that are taken, and those in a region. */
    snw_region regions[MOST_REGIONS];
    size_t region_count = snw_get_host_regions(world, 2.5, regions, MOST_REGIONS);
    bool is_wanted = own->is_taken;
    for (size_t i = 0; i < region_count && i < MOST_REGIONS; i++)
        is_wanted |= is_inside(own->pose.position, &regions[i]);

    /* 2. Report them, and step Sinew. */
    snw_host_body report;
    snw_init_host_body(&report, sizeof report);
    report.body = own->copy;
    report.pose = own->pose;
    report.velocity_m_s = own->velocity;
    report.spin_rad_s = own->spin;
    snw_status status = snw_step_beside_host(world, frame_s, &report, is_wanted ? 1 : 0, error);

    /* 3. Carry out the orders, and step the engine. */
    if (report.order == SNW_HOST_JUMP || report.order == SNW_HOST_RESUME)
        own->pose = report.pose;
    if (report.order != SNW_HOST_KEEP) {
        own->velocity = report.velocity_m_s;
        own->spin = report.spin_rad_s;
    }
    own->is_taken = report.order == SNW_HOST_FOLLOW || report.order == SNW_HOST_JUMP;
    step_toy_engine(own, frame_s);
    return status;
}

static snw_status play(snw_world *world, snw_error *error) {
    crate own = {.pose = {{0, 1.3, -5}, {0, 0, 0, 1}}, .velocity = {0, 2.5, 10}};
    snw_player_def def;
    snw_player_input input;
    snw_player_id player;
    snw_init_player_def(&def, sizeof def);
    snw_init_player_input(&input, sizeof input);
    input.head = snw_make_pose(snw_v3(0, 1.63, 0), snw_quat_identity());
    snw_pose floor = {{0, -0.5, 0}, {0, 0, 0, 1}};
    if (mirror_box(world, snw_v3(40, 1, 40), floor, 0, NULL, error) != SNW_OK ||
        mirror_box(world, snw_v3(0.2, 0.2, 0.2), own.pose, 3, &own.copy, error) != SNW_OK ||
        snw_create_player(world, &def, &player, error) != SNW_OK ||
        snw_set_player_input(world, player, &input, error) != SNW_OK)
        return error->status;
    for (int frame = 0; frame < 2 * FRAME_HZ; frame++) {
        bool was_taken = own.is_taken;
        if (run_frame(world, &own, 1.0 / FRAME_HZ, error) != SNW_OK)
            return error->status;
        if (own.is_taken != was_taken)
            printf("%.2f s: %s, at %.1f m/s\n", snw_get_world_time(world), own.is_taken ? "taken" : "handed back",
                   snw_length(own.velocity));
    }
    return SNW_OK;
}

int main(void) {
    snw_error error;
    snw_world_def def;
    snw_world *world = NULL;
    snw_init_world_def(&def, sizeof def);
    bool failed = snw_create_world(&def, &world, &error) != SNW_OK || play(world, &error) != SNW_OK;
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    snw_destroy_world(world);
    return failed;
}
