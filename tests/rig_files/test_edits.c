/* Root motion, cuts, turns, loops that turn, and joints outside the humanoid map. */
#include "sinew/edit.h"
#include "sinew/retarget.h"
#include "takes.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOINTS = 40, ROOT = 0 };

/* A mannequin's joints under a root, with two more joints in the neck, a tail, and a prop in the right hand. It rests
 * facing +Z. Each joint's axes are turned by `axes`. */
typedef struct figure {
    snw_rig *rig;
    int lower_neck, neck, upper_neck, tail, prop;
} figure;

static figure make_tailed_figure(const char *mannequin, snw_quat axes, snw_bone tail_parent) {
    snw_rig *plain;
    snw_error error;
    assert_ok(snw_create_mannequin(mannequin, 0, NULL, &plain, &error));
    const snw_bone_info *bones = snw_get_rig_info(plain)->bones;
    snw_rig_joint joints[MOST_JOINTS] = {{"root", -1, {{0, 0, 0}, {0, 0, 0, 1}}}};
    int32_t map[SNW_BONE_COUNT], count = 1;
    memset(map, -1, sizeof map);
    figure made = {0};
    for (snw_bone bone = 0; bone < SNW_BODY_BONE_COUNT; bone++) {
        int parent = bone ? map[snw_get_bone_parent(bone)] : ROOT;
        if (bone == SNW_BONE_NECK) {
            joints[count] = (snw_rig_joint){"neck0", parent, joints[parent].rest};
            parent = made.lower_neck = count++;
        }
        if (bone == SNW_BONE_HEAD) {
            snw_vec3 between = snw_lerp(bones[SNW_BONE_NECK].position_m, bones[bone].position_m, 0.5);
            joints[count] = (snw_rig_joint){"neck2", parent, {between, axes}};
            parent = made.upper_neck = count++;
        }
        joints[count] = (snw_rig_joint){snw_get_bone_name(bone), parent, {bones[bone].position_m, axes}};
        map[bone] = count++;
    }
    made.neck = map[SNW_BONE_NECK];
    joints[made.tail = count++] = (snw_rig_joint){"tail",
                                                  tail_parent == SNW_BONE_NONE ? ROOT : map[tail_parent],
                                                  {snw_add(bones[0].position_m, snw_v3(0, 0, 0.1)), axes}};
    joints[made.prop = count++] =
        (snw_rig_joint){"prop",
                        map[SNW_BONE_RIGHT_HAND],
                        {snw_add(bones[SNW_BONE_RIGHT_HAND].position_m, snw_v3(0.08, -0.03, 0)), axes}};
    for (int j = count - 1; j > 0; j--)
        joints[j].rest = snw_pose_mul(snw_pose_inverse(joints[joints[j].parent].rest), joints[j].rest);
    joints[ROOT].rest.rotation = quat_from_yaw(SNW_PI);
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joints = joints;
    def.joint_count = count;
    def.bone_joints = map;
    assert_ok(snw_create_rig(&def, &made.rig, &error));
    snw_destroy_rig(plain);
    return made;
}

static figure make_figure(const char *mannequin, snw_quat axes) {
    return make_tailed_figure(mannequin, axes, SNW_BONE_HIPS);
}

/* The walk, bent round a circle by so much a second, with a track for everything. */
static snw_clip *walk_round(const snw_rig *rig, int frames, double turn_rad_s) {
    snw_clip *straight = make_walk(rig, (walk){.frames = frames, .speed_m_s = 0.9}), *clip;
    uint8_t tracks[MOST_JOINTS];
    memset(tracks, SNW_TRACK_ROTATION | SNW_TRACK_POSITION, sizeof tracks);
    snw_clip_def def;
    snw_init_clip_def(&def, sizeof def);
    def.rig = rig;
    def.frame_count = frames;
    def.tracks = tracks;
    snw_error error;
    assert_ok(snw_create_clip(&def, &clip, &error));
    for (int frame = 0; frame < frames; frame++) {
        snw_body_pose pose;
        snw_get_clip_pose(straight, frame, &pose, NULL);
        snw_quat turn = quat_from_yaw(turn_rad_s * frame / 30);
        double radius = 0.9 / turn_rad_s;
        pose.pelvis_m = snw_add(snw_v3(2 - radius, pose.pelvis_m.y, 1), snw_rotate(turn, snw_v3(radius, 0, 0)));
        for (int bone = 0; bone < SNW_BONE_COUNT; bone++)
            pose.rotations[bone] = snw_quat_mul(turn, pose.rotations[bone]);
        snw_set_clip_pose(clip, frame, &pose);
    }
    snw_destroy_clip(straight);
    return clip;
}

static snw_pose joint_at(const snw_clip *clip, int frame, int joint) {
    snw_pose poses[MOST_JOINTS];
    snw_get_clip_joints(clip, frame, poses);
    snw_place_joints(snw_get_clip_info(clip)->rig, poses, poses);
    return poses[joint];
}

static snw_pose pelvis_at(const snw_clip *clip, int frame) {
    snw_body_pose pose;
    snw_get_clip_pose(clip, frame, &pose, NULL);
    return snw_make_pose(vec3_horizontal(pose.pelvis_m), pose.rotations[SNW_BONE_HIPS]);
}

static double degrees_between(snw_quat a, snw_quat b) {
    return snw_length(snw_rotation_between(a, b)) / SNW_DEGREE;
}

static snw_edit_def edit_of(const snw_clip *clip, snw_root_motion root_motion) {
    snw_edit_def def;
    snw_init_edit_def(&def, sizeof def);
    def.clip = clip;
    def.root_motion = root_motion;
    return def;
}

static snw_clip *edited(snw_edit_def def) {
    snw_clip *clip;
    snw_error error;
    assert_ok(snw_edit_clip(&def, &clip, &error));
    return clip;
}

static void the_root_takes_travel_and_heading_or_nothing_does(void **state) {
    (void)state;
    figure body = make_figure("adult", quat_from_yaw(1));
    snw_clip *take = walk_round(body.rig, 150, 1);
    snw_clip *rooted = edited(edit_of(take, SNW_ROOT_MOTION_ROOT)),
             *in_place = edited(edit_of(take, SNW_ROOT_MOTION_NONE));
    snw_clip *turning = edited(edit_of(take, SNW_ROOT_MOTION_TURN_ONLY));
    assert_at_most(clip_distance(take, rooted), 1e-5);
    for (int frame = 0; frame < 150; frame++) {
        snw_pose root = joint_at(rooted, frame, ROOT), pelvis = pelvis_at(take, frame);
        assert_at_most(snw_distance(root.position, pelvis.position), 0.02);
        assert_at_most(degrees_between(root.rotation, pelvis.rotation), 0.1);
        assert_at_most(snw_length(pelvis_at(in_place, frame).position), 0.02);
        assert_at_most(degrees_between(pelvis_at(in_place, frame).rotation, quat_from_yaw(SNW_PI)), 0.1);
        assert_at_most(snw_length(pelvis_at(turning, frame).position), 0.06);
        assert_at_most(degrees_between(pelvis_at(turning, frame).rotation, pelvis.rotation), 0.01);
    }
    /* A BVH starts at the root that moves. */
    snw_error error;
    assert_ok(snw_save_clip(rooted, NULL, NULL, scratch_path("rooted.bvh").text, &error));
    snw_load_def load = plain_def();
    snw_asset *read = load_take(scratch_path("rooted.bvh").text, &load);
    assert_at_most(clip_distance(take, snw_get_asset_info(read)->clip), 1e-4);
    assert_string_equal(snw_get_rig_info(snw_get_asset_info(read)->rig)->joints[0].name, "root");
    snw_destroy_asset(read);
    snw_clip *clips[] = {take, rooted, in_place, turning};
    for (size_t i = 0; i < COUNT_OF(clips); i++)
        snw_destroy_clip(clips[i]);
    snw_destroy_rig(body.rig);
}

static void a_stretch_is_cut_recentred_and_turned(void **state) {
    (void)state;
    figure body = make_figure("adult", snw_quat_identity());
    snw_clip *take = walk_round(body.rig, 90, 1);
    snw_edit_def def = edit_of(take, SNW_ROOT_MOTION_HIPS);
    def.from_s = 1;
    def.to_s = 2.5;
    def.recentres = def.faces_forward = true;
    def.turn_rad = SNW_PI / 2;
    snw_clip *clip = edited(def);
    assert_int_equal(snw_get_clip_info(clip)->frame_count, 46);
    assert_at_most(snw_length(pelvis_at(clip, 0).position), 1e-5);
    assert_at_most(degrees_between(pelvis_at(clip, 0).rotation, quat_from_yaw(1.5 * SNW_PI)), 0.01);
    assert_at_most(snw_distance(snw_untransform(pelvis_at(clip, 0), joint_at(clip, 45, body.prop).position),
                                snw_untransform(pelvis_at(take, 30), joint_at(take, 75, body.prop).position)),
                   1e-5);
    snw_destroy_clip(clip);
    snw_error error;
    def.from_s = def.to_s = 4;
    assert_int_equal(snw_edit_clip(&def, &clip, &error), SNW_BAD_ARGUMENT);
    assert_contains(error.message, "nothing is left from 4 s on");
    snw_destroy_clip(take);
    snw_destroy_rig(body.rig);
}

/* The pelvis swings 8° to each side with the steps, and the clip starts at the end of a swing. */
static void a_straight_walk_that_faces_forward_goes_along_the_axis(void **state) {
    (void)state;
    figure body = make_figure("adult", snw_quat_identity());
    snw_clip *take = walk_round(body.rig, 61, 1e-6);
    for (int frame = 0; frame <= 60; frame++) {
        snw_body_pose pose;
        snw_get_clip_pose(take, frame, &pose, NULL);
        pose.rotations[SNW_BONE_HIPS] = quat_from_yaw((3 + 8 * cos(2 * SNW_PI * frame / 30)) * SNW_DEGREE);
        snw_set_clip_pose(take, frame, &pose);
    }
    for (int i = 0; i < 4; i++) {
        snw_edit_def def = edit_of(take, i % 2 ? SNW_ROOT_MOTION_ROOT : SNW_ROOT_MOTION_HIPS);
        def.loop = i / 2;
        def.faces_forward = true;
        snw_clip *clip = edited(def);
        snw_vec3 travel = snw_sub(pelvis_at(clip, 60).position, pelvis_at(clip, 0).position);
        assert_at_most(snw_distance(travel, snw_v3(0, 0, 1.8)), 1e-3);
        for (int frame = 0; def.root_motion == SNW_ROOT_MOTION_ROOT && frame <= 60; frame++)
            assert_at_most(degrees_between(joint_at(clip, frame, ROOT).rotation, joint_at(clip, 0, ROOT).rotation),
                           0.01);
        snw_destroy_clip(clip);
    }
    snw_destroy_clip(take);
    snw_destroy_rig(body.rig);
}

static void the_command_has_a_flag_for_each(void **state) {
    (void)state;
    test_path take = write_walk("walk.glb", (walk){.frames = 90, .speed_m_s = 1}), out = scratch_path("out.glb");
    cli_run run = run_cli("retarget %s --body %s -o %s --from 1 --to 2 --root-motion root --recentre --turn 90 --json",
                          take.text, write_walk("body.glb", (walk){.frames = 1}).text, out.text);
    assert_int_equal(run.status, 0);
    snw_load_def load = plain_def();
    load.clip = "1";
    snw_asset *read = load_take(out.text, &load);
    const snw_clip *clip = snw_get_asset_info(read)->clip;
    assert_int_equal(snw_get_clip_info(clip)->frame_count, 31);
    assert_at_most(snw_distance(joint_at(clip, 30, ROOT).position, snw_v3(-1, 0, 0)), 0.04);
    snw_destroy_asset(read);
    assert_contains(
        run_cli("retarget %s --body child -o %s --root-motion root", take.text, scratch_path("out.vrma").text).out,
        "root motion: on the joint \"hips\"");
    assert_contains(run_cli("retarget %s --body child -o %s --root-motion feet", take.text, out.text).err,
                    "hips, root or none");
    assert_contains(run_cli("retarget %s --body child -o %s --from 2 --to 1", take.text, out.text).err,
                    "must lie after");
}

/* A mannequin's .gltf without the node that holds its skeleton, so that the hips have no parent. */
static test_path write_rootless_gltf(void) {
    test_path path = write_walk("bare.gltf", (walk){.frames = 2});
    json_t *root = json_load_file(path.text, 0, NULL);
    json_t *tops = json_object_get(json_array_get(json_object_get(root, "scenes"), 0), "nodes");
    json_t *holder =
        json_array_get(json_object_get(root, "nodes"), (size_t)json_integer_value(json_array_get(tops, 0)));
    assert_int_equal(json_object_del(holder, "children"), 0);
    json_array_set_new(tops, 0, json_integer(0));
    assert_int_equal(json_dump_file(root, path.text, 0), 0);
    json_decref(root);
    return path;
}

/* Only then do engines make a bone of it. */
static bool last_node_is_in_the_skin(const char *glb_path) {
    size_t size;
    char *glb = read_whole_file(glb_path, &size);
    json_t *root = json_loadb(glb + 20, size - 20, JSON_DISABLE_EOF_CHECK, NULL);
    json_t *joints = json_object_get(json_array_get(json_object_get(root, "skins"), 0), "joints");
    bool is_in = (size_t)json_integer_value(json_array_get(joints, json_array_size(joints) - 1)) + 1 ==
                 json_array_size(json_object_get(root, "nodes"));
    json_decref(root);
    free(glb);
    return is_in;
}

static void a_skeleton_with_no_root_gains_one(void **state) {
    (void)state;
    test_path take = write_walk("walk.glb", (walk){.frames = 90, .speed_m_s = 1});
    test_path plain = scratch_path("plain.bvh"), out = scratch_path("gained.glb");
    assert_int_equal(run_cli("retarget %s --body child -o %s", take.text, plain.text).status, 0);
    test_path glb = scratch_path("bare.glb"), gltf = write_rootless_gltf();
    assert_int_equal(run_cli("retarget %s --body %s -o %s", take.text, gltf.text, glb.text).status, 0);
    test_path fbx = write_walk("bare.fbx", (walk){.frames = 2});
    const char *bodies[] = {"child", plain.text, glb.text, gltf.text, fbx.text};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        snw_asset *read[2];
        out = scratch_path(bodies[i] == fbx.text ? "gained.fbx" : "gained.glb");
        for (int rooted = 0; rooted < 2; rooted++) {
            cli_run run = run_cli("retarget %s --body %s -o %s --root-motion %s", take.text, bodies[i], out.text,
                                  rooted ? "root" : "hips");
            assert_int_equal(run.status, 0);
            assert_int_equal(strstr(run.out, "on the joint \"root\"") != NULL, rooted);
            snw_load_def load = plain_def();
            load.clip = bodies[i] == glb.text ? "2" : i < 2 ? NULL : "1";
            read[rooted] = load_take(out.text, &load);
        }
        const snw_asset_info *info = snw_get_asset_info(read[1]);
        assert_at_most(clip_distance(snw_get_asset_info(read[0])->clip, info->clip), 1e-4);
        snw_pose *poses = calloc(SNW_MAX_JOINTS, sizeof *poses);
        snw_get_clip_joints(info->clip, 60, poses);
        assert_at_most(snw_distance(poses[snw_find_root_joint(info->rig)].position, pelvis_at(info->clip, 60).position),
                       0.03);
        free(poses);
        const snw_skin *skins[] = {&snw_get_rig_info(snw_get_asset_info(read[0])->rig)->skin,
                                   &snw_get_rig_info(info->rig)->skin};
        assert_int_equal(skins[0]->vertex_count, skins[1]->vertex_count);
        for (uint32_t v = 0; v < skins[0]->vertex_count; v++) {
            assert_near(skins[1]->vertices[v].position_m[1], skins[0]->vertices[v].position_m[1], 1e-5);
            assert_string_equal(
                snw_get_rig_info(info->rig)->joints[skins[1]->vertices[v].joints[0]].name,
                snw_get_rig_info(snw_get_asset_info(read[0])->rig)->joints[skins[0]->vertices[v].joints[0]].name);
        }
        if (bodies[i] == glb.text)
            assert_true(last_node_is_in_the_skin(out.text));
        snw_destroy_asset(read[0]);
        snw_destroy_asset(read[1]);
    }
}

static void a_raised_root_gets_one_on_the_ground_above_it(void **state) {
    (void)state;
    snw_rig *plain, *rooted;
    snw_error error;
    assert_ok(snw_create_mannequin("adult", 0, NULL, &plain, &error));
    assert_ok(snw_create_rooted_rig(plain, &rooted, &error));
    snw_rig *twice;
    assert_ok(snw_create_rooted_rig(rooted, &twice, &error));
    assert_string_equal(snw_get_rig_info(twice)->joints[0].name, "root_motion");
    snw_destroy_rig(twice);
    const snw_rig_info *info = snw_get_rig_info(rooted);
    snw_rig_joint *joints = calloc((size_t)info->joint_count, sizeof *joints);
    memcpy(joints, info->joints, (size_t)info->joint_count * sizeof *joints);
    joints[0].name = "Cog";
    joints[0].rest.position.y += 1.05;
    joints[1].rest.position.y -= 1.05;
    snw_rig_def def;
    snw_init_rig_def(&def, sizeof def);
    def.joints = joints;
    def.joint_count = info->joint_count;
    snw_rig *raised;
    assert_ok(snw_create_rig(&def, &raised, &error));
    snw_clip *clip = make_walk(raised, (walk){.frames = 30, .speed_m_s = 1});
    test_path body = scratch_path("raised.fbx");
    assert_ok(snw_save_clip(clip, NULL, NULL, body.text, &error));
    test_path out = scratch_path("out.glb");
    cli_run run = run_cli("retarget %s --body %s -o %s --root-motion root", body.text, body.text, out.text);
    assert_contains(run.err, "one more joint");
    assert_contains(run.out, "on the joint \"root\"");
    snw_asset *result = load_take(out.text, NULL);
    snw_pose root =
        joint_at(snw_get_asset_info(result)->clip, 29, snw_find_root_joint(snw_get_asset_info(result)->rig));
    assert_near(root.position.y, 0, 0.01);
    assert_near(root.position.z, -29 / 30.0, 0.05);
    snw_destroy_asset(result);
    free(joints);
    snw_destroy_clip(clip);
    snw_destroy_rig(raised);
    snw_destroy_rig(rooted);
    snw_destroy_rig(plain);
}

/* Fails where a gate does. */
static char last_warning[256];

static void keep_warning(void *context, snw_log_level level, const char *message) {
    (void)context, (void)level;
    snprintf(last_warning, sizeof last_warning, "%s", message);
}

static snw_clip *retarget(const snw_clip *take, const snw_rig *body, bool loop) {
    snw_performance_def stage;
    snw_init_performance_def(&stage, sizeof stage);
    stage.take = take;
    stage.loop = loop;
    snw_performance *performance;
    snw_script *script;
    snw_error error;
    assert_ok(snw_create_performance(&stage, &performance, &error));
    assert_ok(snw_extract_script(performance, &script, &error));
    assert_at_least(snw_get_span_count(script), 2);
    snw_retarget_def def;
    snw_init_retarget_def(&def, sizeof def);
    def.performance = performance;
    def.script = script;
    def.body = body;
    def.log.write = keep_warning;
    last_warning[0] = '\0';
    snw_clip *clip;
    snw_gates *gates;
    assert_ok(snw_retarget(&def, &clip, &error));
    assert_ok(snw_measure_gates(performance, script, clip, &gates, &error));
    assert_string_equal(snw_get_miss(gates, 0) ? snw_get_miss(gates, 0)->text : "", "");
    snw_destroy_gates(gates);
    snw_destroy_script(script);
    snw_destroy_performance(performance);
    return clip;
}

static void a_walk_that_turns_can_loop(void **state) {
    (void)state;
    figure performer = make_figure("adult", snw_quat_identity()), body = make_figure("stocky", snw_quat_identity());
    snw_clip *long_take = walk_round(performer.rig, 60, 0.4);
    /* One stride from the middle of a step, with its first frame again at the end and without. */
    for (int frames = 30; frames <= 31; frames++) {
        snw_edit_def def = edit_of(long_take, SNW_ROOT_MOTION_HIPS);
        def.from_s = 7 / 30.0;
        def.to_s = (6 + frames) / 30.0;
        snw_clip *take = edited(def), *result = retarget(take, body.rig, true);
        assert_near(degrees_between(pelvis_at(result, 0).rotation, pelvis_at(result, frames - 1).rotation),
                    0.4 * (frames - 1) / 30 / SNW_DEGREE, 0.5);
        for (int j = 1; frames == 31 && j < body.prop; j++)
            assert_at_most(snw_distance(snw_untransform(pelvis_at(result, 0), joint_at(result, 0, j).position),
                                        snw_untransform(pelvis_at(result, 30), joint_at(result, 30, j).position)),
                           1e-4);
        snw_destroy_clip(result);
        snw_destroy_clip(take);
    }
    snw_destroy_clip(long_take);
    snw_destroy_rig(body.rig);
    snw_destroy_rig(performer.rig);
}

/* A joint's pose against a bone's, in the bone's T-pose axes. */
static snw_pose against_bone(const snw_clip *clip, int frame, int joint, snw_bone bone) {
    snw_pose bones[SNW_BONE_COUNT];
    snw_get_clip_pose(clip, frame, NULL, bones);
    return snw_pose_mul(snw_pose_inverse(bones[bone]), joint_at(clip, frame, joint));
}

static snw_pose change_of(const snw_clip *clip, int joint, snw_bone bone) {
    snw_pose first = against_bone(clip, 0, joint, bone), last = against_bone(clip, 59, joint, bone);
    return snw_make_pose(snw_sub(last.position, first.position),
                         snw_quat_mul(last.rotation, snw_quat_inverse(first.rotation)));
}

static void joints_outside_the_map_keep_their_motion(void **state) {
    (void)state;
    figure performer = make_figure("adult", snw_quat_identity());
    figure body = make_figure("child", snw_quat_from_vector(snw_v3(1, 2, 0.5)));
    snw_clip *take = walk_round(performer.rig, 60, 0.1);
    for (int frame = 0; frame < 60; frame++) {
        snw_pose local[MOST_JOINTS];
        double share = frame / 59.0;
        snw_get_clip_joints(take, frame, local);
        local[performer.prop].position.z += 0.4 * share;
        local[performer.prop].rotation = snw_quat_from_axis(VEC3_RIGHT, share * SNW_PI / 2);
        local[performer.tail].rotation = quat_from_yaw(share);
        local[performer.lower_neck].rotation = snw_quat_from_axis(VEC3_RIGHT, 0.3 * share);
        local[performer.upper_neck].rotation = snw_quat_from_axis(VEC3_RIGHT, -0.7 * share);
        snw_set_clip_joints(take, frame, local);
    }
    snw_clip *other = retarget(take, body.rig, false), *own = retarget(take, performer.rig, false);
    snw_pose prop = change_of(other, body.prop, SNW_BONE_RIGHT_HAND);
    assert_at_most(snw_distance(prop.position, snw_v3(0, 0, 0.4)), 1e-4);
    assert_at_most(degrees_between(prop.rotation, snw_quat_from_axis(VEC3_RIGHT, SNW_PI / 2)), 0.01);
    assert_at_most(degrees_between(change_of(other, body.tail, SNW_BONE_HIPS).rotation, quat_from_yaw(1)), 0.01);
    for (int j = performer.lower_neck; j <= performer.upper_neck + 1; j++)
        assert_at_most(degrees_between(joint_at(take, 59, j).rotation, joint_at(own, 59, j).rotation), 0.01);
    assert_string_equal(last_warning, "");
    figure high_tail = make_tailed_figure("adult", snw_quat_identity(), SNW_BONE_SPINE);
    snw_clip *high = retarget(take, high_tail.rig, false);
    assert_at_most(degrees_between(change_of(high, high_tail.tail, SNW_BONE_SPINE).rotation, quat_from_yaw(1)), 0.01);
    /* A joint that hangs from no bone is carried as in the take, and that holds on the way back too. */
    figure loose_tail = make_tailed_figure("adult", snw_quat_identity(), SNW_BONE_NONE);
    snw_clip *loose = retarget(take, loose_tail.rig, false), *back = retarget(loose, performer.rig, false);
    snw_clip *clips[] = {loose, back, high, take, other, own};
    for (int i = 0; i < 2; i++) {
        snw_pose wanted = against_bone(take, 59, performer.tail, SNW_BONE_HIPS);
        snw_pose got = against_bone(clips[i], 59, performer.tail, SNW_BONE_HIPS);
        assert_at_most(snw_distance(got.position, wanted.position), 1e-4);
        assert_at_most(degrees_between(got.rotation, wanted.rotation), 0.01);
    }
    assert_string_equal(last_warning, "");
    for (size_t i = 0; i < COUNT_OF(clips); i++)
        snw_destroy_clip(clips[i]);
    snw_destroy_rig(loose_tail.rig);
    snw_destroy_rig(high_tail.rig);
    snw_destroy_rig(body.rig);
    snw_destroy_rig(performer.rig);
}

static void toes_and_sliding_knees_come_back_on_their_own_rig(void **state) {
    (void)state;
    figure performer = make_figure("adult", snw_quat_identity());
    const snw_bone_info *bones = snw_get_rig_info(performer.rig)->bones;
    int knee = bones[SNW_BONE_LEFT_LOWER_LEG].joint, ankle = bones[SNW_BONE_LEFT_FOOT].joint;
    snw_clip *take = walk_round(performer.rig, 60, 0.1);
    for (int frame = 0; frame < 60; frame++) {
        snw_pose local[MOST_JOINTS];
        snw_get_clip_joints(take, frame, local);
        local[bones[SNW_BONE_LEFT_TOES].joint].rotation = snw_quat_from_axis(VEC3_RIGHT, 0.4);
        local[bones[SNW_BONE_RIGHT_TOES].joint].rotation = snw_quat_from_axis(VEC3_RIGHT, -0.1);
        local[knee].position.x -= 0.06;
        local[ankle].position.x += 0.06;
        snw_set_clip_joints(take, frame, local);
    }
    snw_clip *own = retarget(take, performer.rig, false);
    for (int frame = 0; frame < 60; frame++) {
        assert_at_most(degrees_between(joint_at(take, frame, knee).rotation, joint_at(own, frame, knee).rotation), 4);
        for (snw_bone toes = SNW_BONE_LEFT_TOES; toes <= SNW_BONE_RIGHT_TOES; toes++)
            assert_at_most(degrees_between(against_bone(take, frame, bones[toes].joint, toes - 2).rotation,
                                           against_bone(own, frame, bones[toes].joint, toes - 2).rotation),
                           1.5);
    }
    snw_destroy_clip(own);
    snw_destroy_clip(take);
    snw_destroy_rig(performer.rig);
}

static void a_loop_that_cannot_be_made_is_named(void **state) {
    (void)state;
    test_path stroll = write_walk("stroll.bvh", (walk){.frames = 90, .speed_m_s = 0.9});
    test_path pose = write_walk("pose.bvh", (walk){.frames = 1, .speed_m_s = 0.9});
    test_path script = scratch_path("stroll.json"), both = scratch_path("both.glb"), out = scratch_path("loops.glb");
    assert_int_equal(run_cli("contacts %s -o %s", stroll.text, script.text).status, 0);
    cli_run run =
        run_cli("retarget %s --script %s --from 1 --loop --body child -o %s", stroll.text, script.text, out.text);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "Leave out --script");
    assert_int_not_equal(run_cli("retarget %s %s --body adult -o %s", stroll.text, pose.text, both.text).status, 2);
    run = run_cli("retarget %s --all-clips --loop --body child -o %s", both.text, out.text);
    assert_int_not_equal(run.status, 2);
    assert_contains(run.err, "the clip \"pose\" is too short to loop");
    test_path raised = write_walk("raised.bvh", (walk){.frames = 30, .floor_m = 0.5});
    run_cli("retarget %s %s --take-floor 0 --body adult -o %s", stroll.text, raised.text, out.text);
    assert_contains(run_cli("retarget %s --all-clips --body child -o %s", out.text, scratch_path("named.glb").text).err,
                    "loops.glb: the clip \"raised\": ");
    assert_contains(run_cli("retarget %s --clip pose --loop --body child -o %s", both.text, out.text).err,
                    "the clip \"pose\": a loop needs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_root_takes_travel_and_heading_or_nothing_does),
        cmocka_unit_test(a_stretch_is_cut_recentred_and_turned),
        cmocka_unit_test(a_straight_walk_that_faces_forward_goes_along_the_axis),
        cmocka_unit_test(the_command_has_a_flag_for_each),
        cmocka_unit_test(a_skeleton_with_no_root_gains_one),
        cmocka_unit_test(a_raised_root_gets_one_on_the_ground_above_it),
        cmocka_unit_test(a_walk_that_turns_can_loop),
        cmocka_unit_test(a_loop_that_cannot_be_made_is_named),
        cmocka_unit_test(joints_outside_the_map_keep_their_motion),
        cmocka_unit_test(toes_and_sliding_knees_come_back_on_their_own_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
