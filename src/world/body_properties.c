/* What a body is made of: its mass, surface and layers, from a def and back into one. */
#include "world/state.h"

#include "base/def.h"

#include <string.h>

static const double LEAST_MASS_KG = 1e-6, MOST_MASS_KG = 1e9;
static const double LEAST_MOMENT_KG_M2 = 1e-12, MOST_MOMENT_KG_M2 = 1e15, MOST_MOMENT_RATIO = 1e5;

const snw_body_def DEFAULT_BODY = {.pose.rotation.w = 1,
                                   .friction = 0.6,
                                   .angular_damping_per_s = 0.05,
                                   .metres_per_unit = 1,
                                   .colour = 0xA0A0A0,
                                   .grabbable = true,
                                   .layers = 1,
                                   .collides_with = UINT32_MAX,
                                   .gravity_scale = 1,
                                   .inertia_axes.w = 1};

void snw_init_body_def(snw_body_def *def, size_t size) {
    def_init(def, size, &DEFAULT_BODY, sizeof DEFAULT_BODY);
}

snw_status check_properties(const snw_body_def *def, snw_error *error) {
    snw_vec3 moments = def->inertia_kg_m2;
    double largest = max_of(moments.x, max_of(moments.y, moments.z));
    double least = largest == 0 ? 0 : max_of(largest / MOST_MOMENT_RATIO, LEAST_MOMENT_KG_M2);
    const named_range ranges[] = {
        {"mass_kg", def->mass_kg, def->mass_kg == 0 ? 0 : LEAST_MASS_KG, MOST_MASS_KG},
        {"friction", def->friction, 0, 100},
        {"restitution", def->restitution, 0, 1},
        {"linear_damping_per_s", def->linear_damping_per_s, 0, 1e4},
        {"angular_damping_per_s", def->angular_damping_per_s, 0, 1e4},
        {"impact_threshold_n", def->impact_threshold_n, 0, 1e30},
        {"gravity_scale", def->gravity_scale, -100, 100},
        {"centre_of_mass_m's length", def->has_centre_of_mass ? snw_length(def->centre_of_mass_m) : 0, 0,
         SNW_MAX_EXTENT_M},
        {"inertia_kg_m2.x", moments.x, least, MOST_MOMENT_KG_M2},
        {"inertia_kg_m2.y", moments.y, least, MOST_MOMENT_KG_M2},
        {"inertia_kg_m2.z", moments.z, least, MOST_MOMENT_KG_M2},
    };
    RETURN_IF_FAILED(world_check_ranges(ranges, COUNT_OF(ranges), error));
    if (largest > 0 && !quat_is_usable(def->inertia_axes))
        return error_set(error, SNW_BAD_ARGUMENT, "inertia_axes is not finite, or is zero");
    return SNW_OK;
}

static void take_mass(world_body *body, const snw_body_def *def) {
    const world_shape *shape = body->shape;
    bool has_moments = shape->convex && def->inertia_kg_m2.x > 0;
    if (shape->convex)
        body->mass_kg = snw_clamp(def->mass_kg > 0 ? def->mass_kg : shape->mass.mass_kg, LEAST_MASS_KG, MOST_MASS_KG);
    body->has_own_centre = shape->convex && def->has_centre_of_mass;
    body->centre = body->has_own_centre ? def->centre_of_mass_m : shape->mass.centre;
    body->moments = has_moments ? def->inertia_kg_m2 : VEC3_ZERO;
    body->moment_axes = has_moments ? snw_quat_normalize(def->inertia_axes) : snw_quat_identity();
}

void take_properties(snw_world *world, world_body *body, const snw_body_def *def) {
    if (!body->is_link)
        take_mass(body, def);
    body->friction = def->friction;
    body->restitution = def->restitution;
    body->linear_damping_per_s = def->linear_damping_per_s;
    body->angular_damping_per_s = def->angular_damping_per_s;
    body->gravity_scale = def->gravity_scale;
    body->impact_threshold_n = def->impact_threshold_n;
    body->layers = def->layers;
    body->collides_with = def->collides_with;
    body->user_data = def->user_data;
    body->colour = def->colour;
    body->grabbable = def->grabbable;
    world->has_had_filters |= is_filtered(body);
}

backend_mass world_body_mass(const snw_world *world, uint32_t slot) {
    const world_body *body = &world->records[slot].body;
    backend_mass mass = body->shape->mass;
    double ratio = mass.mass_kg > 0 && body->moments.x == 0 ? body->mass_kg / mass.mass_kg : 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            mass.inertia[row][column] *= ratio;
    const double moments[] = {body->moments.x, body->moments.y, body->moments.z};
    for (int k = 0; k < 3 && moments[k] > 0; k++) {
        snw_vec3 turned = snw_rotate(body->moment_axes, snw_v3(k == 0, k == 1, k == 2));
        const double axis[] = {turned.x, turned.y, turned.z};
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                mass.inertia[row][column] += moments[k] * axis[row] * axis[column];
    }
    mass.mass_kg = body->mass_kg;
    mass.centre = body->centre;
    return mass;
}

backend_properties backend_properties_of(const snw_world *world, uint32_t slot) {
    const world_body *body = &world->records[slot].body;
    return (backend_properties){.mass = world_body_mass(world, slot),
                                .friction = body->friction,
                                .restitution = body->restitution,
                                .linear_damping_per_s = body->linear_damping_per_s,
                                .angular_damping_per_s = body->angular_damping_per_s,
                                .gravity_scale = body->gravity_scale,
                                .impact_threshold_n = body->impact_threshold_n,
                                .has_own_centre = body->has_own_centre,
                                .has_own_inertia = body->moments.x > 0,
                                .is_filtered = is_filtered(body)};
}

static snw_body_def def_of(const snw_world *world, snw_body_id id) {
    const world_body *body = &world->records[id.slot].body;
    snw_body_info info;
    snw_get_body(world, id, &info, sizeof info, NULL);
    return (snw_body_def){.struct_size = sizeof(snw_body_def),
                          .motion = info.motion,
                          .name = body->name,
                          .shape_of = id,
                          .pose = info.pose,
                          .velocity_m_s = info.velocity_m_s,
                          .spin_rad_s = info.spin_rad_s,
                          .mass_kg = body->mass_kg,
                          .friction = body->friction,
                          .restitution = body->restitution,
                          .linear_damping_per_s = body->linear_damping_per_s,
                          .angular_damping_per_s = body->angular_damping_per_s,
                          .impact_threshold_n = body->impact_threshold_n,
                          .metres_per_unit = 1,
                          .user_data = body->user_data,
                          .colour = body->colour,
                          .sensor = info.sensor,
                          .grabbable = body->grabbable,
                          .asleep = info.motion == SNW_DYNAMIC && !info.awake,
                          .layers = body->layers,
                          .collides_with = body->collides_with,
                          .gravity_scale = body->gravity_scale,
                          .centre_of_mass_m = body->centre,
                          .inertia_kg_m2 = body->moments,
                          .inertia_axes = body->moment_axes,
                          .has_centre_of_mass = body->has_own_centre,
                          .mirrored = body->is_mirrored};
}

snw_status snw_get_body_def(const snw_world *world, snw_body_id body, snw_body_def *out_def, size_t size,
                            snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    snw_body_def def = def_of(world, body);
    def_init(out_def, size, &def, sizeof def);
    return SNW_OK;
}

static bool has_same_mass(const world_body *body, const snw_body_def *def) {
    world_body changed = *body;
    take_mass(&changed, def);
    return changed.mass_kg == body->mass_kg && snw_distance(changed.moments, body->moments) == 0 &&
           changed.has_own_centre == body->has_own_centre &&
           (!body->has_own_centre || snw_distance(changed.centre, body->centre) == 0);
}

snw_status snw_configure_body(snw_world *world, snw_body_id body, const snw_body_def *given, snw_error *error) {
    body_record *record = NULL;
    RETURN_IF_FAILED(find_record(world, body, &record, error));
    snw_body_def def = def_of(world, body);
    RETURN_IF_FAILED(def_read(&def, sizeof def, given, "body_def", error));
    snw_status status = check_properties(&def, error);
    if (status != SNW_OK)
        return error_prefix(error, status, "body '%.80s'", world_body_name(world, body.slot));
    if (record->body.is_link && !has_same_mass(&record->body, &def))
        return reject_body(world, body, "a bone's mass, centre of mass and inertia cannot change", error);
    take_properties(world, &record->body, &def);
    backend_properties properties = backend_properties_of(world, body.slot);
    backend_set_properties(world->engine, body.slot, &properties);
    record->revision = ++world->last_serial;
    const world_system *owner = world->systems[record->body.owner].calls;
    if (record->body.is_link && owner && owner->link_configured)
        owner->link_configured(world->systems[record->body.owner].context, record->body.tag);
    join_list(world, LIST_TOUCHED, body.slot);
    world_wake_around(world, body.slot);
    return SNW_OK;
}
