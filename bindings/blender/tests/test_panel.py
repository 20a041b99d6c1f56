"""What each control of the panel does."""

import math
import unittest

import bpy
import numpy as np
import scenery
from bl_ext.user_default.sinew import takes
from mathutils import Matrix, Quaternion
from scenery import DATA, add_prop, bone_of, frames_of, needs_data, retarget, trace


def describe_file(posed_anew=None):
    kinds = "objects", "scenes", "meshes", "armatures", "collections"
    bones = [bone for thing in bpy.data.objects if thing.pose and thing != posed_anew for bone in thing.pose.bones]
    poses = [np.round(bone.matrix_basis, 6).tolist() for bone in bones]
    places = [np.round(thing.matrix_world, 6).tolist() for thing in bpy.data.objects]
    names = {kind: [(each.name, each.users) for each in getattr(bpy.data, kind)] for kind in kinds}
    return names, poses, places, bpy.context.scene.frame_current, bpy.context.object, bpy.context.selected_objects


class Panel(unittest.TestCase):
    def setUp(self):
        self.settings = scenery.clear()
        self.source, self.target = scenery.synthetic_walk(), scenery.mannequin("child")
        self.frames = frames_of(self.source.animation_data.action)

    def path(self, role="hips"):
        return trace(self.target, [bone_of(role)], self.frames)[:, 0]

    def assert_planted(self, action, metres_per_unit=1.0):
        slides = scenery.slides_mm(self.target, action.sinew.spans, self.frames, metres_per_unit)[0]
        self.assertGreaterEqual(len(slides), 5)
        self.assertLess(max(slides), 1)
        self.assertEqual(scenery.messages(), [])

    def assert_refused(self, words):
        before = set(bpy.data.actions), describe_file()
        self.assertEqual(bpy.ops.sinew.retarget(), {"CANCELLED"})
        self.assertRegex(" ".join(scenery.messages()), words)
        self.assertEqual((set(bpy.data.actions), describe_file()), before)

    def test_only_an_action_is_added(self):
        self.settings.source, self.settings.target = self.source, self.target
        bpy.context.scene.frame_set(17)
        old, before, actions = self.target.animation_data.action, describe_file(self.target), set(bpy.data.actions)
        action = retarget(self.source, self.target)
        self.assertEqual(set(bpy.data.actions) - actions, {action})
        self.assertEqual(action.name, "walk on child")
        self.assertGreater(old.users, 0)
        self.assertEqual(describe_file(self.target), before)

    def test_undo(self):
        self.settings.source, self.settings.target = self.source, self.target
        names = bpy.data.actions.keys()
        bpy.ops.ed.undo_push()
        bpy.ops.sinew.retarget("EXEC_DEFAULT", True)
        self.assertNotEqual(bpy.data.actions.keys(), names)
        bpy.ops.ed.undo()
        self.assertEqual(bpy.data.actions.keys(), names)

    def test_turned_scaled_parented_and_hidden(self):
        retarget(self.source, self.target, place="source")
        expected = self.path("leftFoot")
        parent = bpy.data.objects.new("parent", None)
        bpy.context.scene.collection.objects.link(parent)
        parent.matrix_world = Matrix.Translation((3, -2, 0)) @ Matrix.Rotation(2, 4, "Z") @ Matrix.Scale(4, 4)
        self.target.parent, self.target.scale, self.source.hide_viewport = parent, (0.25,) * 3, True
        for index, bone in enumerate(self.target.pose.bones):
            bone.rotation_mode = ("ZXY", "AXIS_ANGLE", "QUATERNION")[index % 3]
            bone.bone.use_inherit_rotation, bone.bone.use_local_location = index % 4 != 1, False
        self.assert_planted(retarget(self.source, self.target))
        np.testing.assert_allclose(self.path("leftFoot"), expected, atol=0.003)

    def test_centimetres(self):
        bpy.context.scene.unit_settings.scale_length = 0.01
        self.source.scale = self.target.scale = (100,) * 3
        self.target.location.x = 200
        self.assert_planted(retarget(self.source, self.target), 0.01)
        self.assertAlmostEqual(self.path()[0, 0], 200, delta=5)

    def test_a_deform_bone_under_ik(self):
        self.settings.target = self.target
        self.target.pose.bones[bone_of("leftLowerLeg")].constraints.new("IK").target = self.source
        self.assert_planted(retarget(self.source, self.target))

    def test_a_driver_that_wins_is_named(self):
        self.settings.target = self.target
        self.target.pose.bones[bone_of("leftLowerLeg")].driver_add("rotation_quaternion", 1).driver.expression = "0"
        retarget(self.source, self.target)
        self.assertRegex(scenery.messages()[0], '"left(Foot|Toes)" up to .* overrides')

    def test_hips_that_are_connected_to_a_root(self):
        bpy.context.view_layer.objects.active = self.target
        bpy.ops.object.mode_set(mode="EDIT")
        hips, root = self.target.data.edit_bones["hips"], self.target.data.edit_bones.new("root")
        root.tail, hips.parent, hips.use_connect = hips.head, root, True
        bpy.ops.object.mode_set(mode="OBJECT")
        for travel in "hips", "root":
            self.assert_planted(retarget(self.source, self.target, root_motion=travel))

    def test_props_are_where_blender_has_them(self):
        shape = dict(location=(1, 2, 3), rotation=(0.3, 0.6, 0.9))
        mesh = bpy.ops.mesh
        things = [
            add_prop(make, **shape)
            for make in (mesh.primitive_monkey_add, mesh.primitive_cube_add, mesh.primitive_cylinder_add)
        ]
        things[0].scale, things[1].scale, things[2].scale = (-1, 2, 3), (1, 2, 3), (9, 0.1, 0.1)
        things[2].data.transform(Matrix.Rotation(math.pi / 2, 4, "Y"))
        for frame, x in (1, 1), (91, 5):
            things[0].location.x = x
            things[0].keyframe_insert("location", frame=frame)
        steps = takes.read_take(
            self.source, {}, self.source.animation_data.action, things, loop=False, from_own_origin=False
        )
        with self.assertRaises(StopIteration) as done:
            while True:
                next(steps)
        take = done.exception.value
        self.assertEqual([prop.shape.kind for prop in take.props], ["mesh", "box", "cylinder"])
        bpy.context.scene.frame_set(40)
        for thing, prop in zip(things, take.props):
            pose = prop.pose[39] if prop.shape.kind == "mesh" else prop.pose
            points = np.array([thing.matrix_world @ vertex.co for vertex in thing.data.vertices])
            points = points[:, [0, 2, 1]] * (1, 1, -1) - (0, take.analysis.floor, 0) - pose[:3]
            local = points @ np.array(Quaternion(pose[[6, 3, 4, 5]]).to_matrix())
            if prop.shape.kind == "mesh":
                np.testing.assert_allclose(local, prop.shape.points_m, atol=1e-4)
                self.assertGreater(np.linalg.det(local[prop.shape.triangles] - local.mean(axis=0)).sum(), 0)
            elif prop.shape.kind == "box":
                np.testing.assert_allclose(2 * np.abs(local), [prop.shape.size_m] * 8, atol=1e-4)
            else:
                np.testing.assert_allclose(np.hypot(local[:, 0], local[:, 2]), prop.shape.radius_m, atol=1e-4)
                np.testing.assert_allclose(2 * np.abs(local[:, 1]), prop.shape.height_m, atol=1e-4)

    def test_contacts_are_saved_with_the_file(self):
        count = len(retarget(self.source, self.target).sinew.spans)
        bpy.ops.wm.save_as_mainfile(filepath=str(scenery.FOLDER / "saved.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(scenery.FOLDER / "saved.blend"))
        self.assertEqual(bpy.ops.sinew.solve_again(), {"FINISHED"})
        self.assertEqual(len(bpy.data.objects["child"].animation_data.action.sinew.spans), count)

    def test_root_motion_in_place_and_loops(self):
        retarget(self.source, self.target)
        hips = self.path()
        self.assertGreater(hips[-1, 1] - hips[0, 1], 1)
        retarget(self.source, self.target, root_motion="none", loop=True)
        still = self.path("leftFoot")
        self.assertLess(np.abs(still[:, :2]).max(), 0.3)
        np.testing.assert_allclose(still[0], still[-1], atol=0.005)
        # It has no root bone, so the object travels.
        self.assert_planted(retarget(self.source, self.target, root_motion="root", loop=False))
        np.testing.assert_allclose(self.path(), hips, atol=0.001)
        self.assertGreater(self.target.location.y, 1)
        self.assertAlmostEqual(self.target.location.z, 0, delta=1e-4)

    def test_root_motion_on_the_object_does_not_pile_up(self):
        self.target.location, self.target.rotation_mode, self.target.rotation_euler.z = (1, 2, 0), "XYZ", 0.5
        retarget(self.source, self.target, root_motion="root")
        first = self.path()
        self.assertEqual(bpy.ops.sinew.solve_again(), {"FINISHED"})
        np.testing.assert_allclose(self.path(), first, atol=0.001)
        retarget(self.source, self.target, root_motion="hips")
        np.testing.assert_allclose(self.path(), first, atol=0.001)

    def test_a_skin_that_is_disabled_in_viewports(self):
        retarget(self.source, self.target)
        first = self.path("leftToes")
        for child in self.target.children:
            child.hide_viewport = True
        bpy.context.view_layer.update()
        self.target.location = 3, 0, 1
        self.assert_planted(retarget(self.source, self.target))
        np.testing.assert_allclose(self.path("leftToes"), np.add(first, (3, 0, 1)), atol=0.001)

    def test_what_hides_the_result_is_named(self):
        self.target.data.pose_position = "REST"
        self.target.animation_data.nla_tracks.new().is_solo = True
        retarget(self.source, self.target)
        self.assertRegex(" ".join(scenery.messages()), "Rest Position.*solo NLA track")

    def test_root_motion_on_a_bone(self):
        self.target = scenery.rigify_human()
        self.assert_planted(retarget(self.source, self.target, root_motion="root"))
        root = trace(self.target, ["root"], self.frames)[:, 0]
        np.testing.assert_allclose(root[:, :2], self.path()[:, :2], atol=0.15)
        np.testing.assert_allclose([*root[:, 2], *self.target.location], 0, atol=1e-4)
        # A control rig is a source too.
        self.source, self.target = self.target, bpy.data.objects["child"]
        self.assert_planted(retarget(self.source, self.target, root_motion="hips"))

    def test_an_edited_bone_map(self):
        self.settings.source, self.settings.target = self.source, self.target
        arm = self.target.pose.bones[bone_of("leftUpperArm")]
        for part in "Shoulder", "UpperArm", "LowerArm", "Hand":
            self.settings.target_map["left" + part].bone = ""
        self.assert_refused("child.*leftUpperArm")
        self.settings.target_map["leftUpperArm"].bone = "wing"
        self.assert_refused('no bone "wing"')
        bpy.ops.sinew.find_bones()
        self.assertEqual(bone_of("leftUpperArm"), arm.name)
        self.settings.target_map["leftToes"].bone = ""
        self.assertEqual(bpy.ops.sinew.retarget(), {"FINISHED"})

    def test_the_guides_script(self):
        self.source.name, self.target.name = "dancer", "rig"
        settings = bpy.context.scene.sinew
        settings.source, settings.target = bpy.data.objects["dancer"], bpy.data.objects["rig"]
        if bpy.ops.sinew.retarget() == {"CANCELLED"}:
            print([message.text for message in settings.messages])
        self.assert_planted(self.target.animation_data.action)

    def test_contacts_are_edited_and_solved_again(self):
        action = retarget(self.source, self.target)
        name, count, first = action.name, len(action.sinew.spans), self.path("leftToes")

        def solve():
            self.assertEqual(bpy.ops.sinew.solve_again(), {"FINISHED"})
            self.assertEqual([each.name for each in bpy.data.actions if each.sinew.source_action], [name])
            return self.target.animation_data.action.sinew

        result = solve()
        np.testing.assert_allclose(self.path("leftToes"), first, atol=0.001)
        result.span_index = next(
            i for i, span in enumerate(result.spans) if span.limb == "left_foot" and span.start > 20
        )
        start, end = (round(getattr(result.spans[result.span_index], key)) for key in ("start", "end"))
        bpy.ops.sinew.remove_span()
        self.assertTrue(result.is_edited)
        result = solve()
        self.assertEqual(len(result.spans), count - 1)
        self.assertGreater(np.ptp(self.path("leftToes")[start:end, 1]), 0.003)

        bpy.context.scene.frame_set(start)
        bpy.ops.sinew.add_span()
        span = result.spans[result.span_index]
        span.limb, span.type, span.end = "left_foot", "plant", end
        result = solve()
        self.assertLess(np.ptp(self.path("leftToes")[start:end, 1]), 0.001)
        self.assertFalse(result.misses)

        result.spans[-1].end += 14
        result = solve()
        self.assertTrue(result.spans[-1].fault)
        bpy.context.scene.frame_set(1)
        bpy.ops.sinew.go_to_failure(index=0)
        self.assertTrue(start - 5 <= bpy.context.scene.frame_current <= end + 20)

        result.spans[-1].type = "grip"
        self.assertEqual(bpy.ops.sinew.solve_again(), {"CANCELLED"})
        self.assertRegex(scenery.messages()[0], "left_foot grip.*a foot takes")

    def test_many_actions(self):
        walk = self.source.animation_data.action
        for name, frames in ("short", (1, 40)), ("single", (5, 5)):
            action = walk.copy()
            action.name, action.use_frame_range, action.frame_range = name, True, frames
        self.settings.source = self.source
        bpy.ops.sinew.list_actions()
        retarget(self.source, self.target)
        made = {each.sinew.source_action.name: frames_of(each) for each in bpy.data.actions if each.sinew.source_action}
        self.assertEqual(made, {"short": range(1, 41), "walk": self.frames})
        self.assertIn('The action "single" has only one frame.', scenery.messages())
        self.assertEqual(self.source.animation_data.action, walk)

    def test_refusals(self):
        self.assert_refused("Pick a source")
        bpy.ops.object.armature_add()
        self.settings.source, self.settings.target = self.source, bpy.context.object
        self.assertRegex(scenery.messages()[0], '"Armature": .*humanoid')
        self.assert_refused('"Armature": .*humanoid')
        self.settings.target = self.target
        self.assertEqual(scenery.messages(), [])
        self.target.scale.x = 2
        bpy.context.view_layer.update()
        self.assert_refused("scaled unevenly")
        self.target.scale.x, self.source.animation_data.action = 1, None
        bpy.context.view_layer.update()
        self.assert_refused('"walk" has no action')

    def test_a_platform_is_stood_on(self):
        self.source.location.z = 0.4
        add_prop(bpy.ops.mesh.primitive_plane_add, size=20)
        add_prop(bpy.ops.mesh.primitive_cube_add, size=1, location=(0, 1, 0.2), scale=(2, 6, 0.4))
        action = retarget(self.source, self.target)
        self.assert_planted(action)
        self.assertAlmostEqual(self.path("leftToes")[:, 2].min(), 0.42, delta=0.02)

    def test_a_pole_is_gripped(self):
        pole = scenery.pole_routine()
        self.source = scenery.import_file(scenery.FOLDER / "synthetic_pole.bvh", global_scale=pole["unit"])
        x, y, z = pole["position"]
        thing = add_prop(
            bpy.ops.mesh.primitive_cylinder_add, radius=pole["radius"], depth=pole["height"], location=(x, -z, y)
        )
        result = retarget(self.source, scenery.mannequin("lanky"), loop=True).sinew
        self.assertLessEqual({"grip", "wrap"}, {span.type for span in result.spans if span.prop == thing})
        self.assertEqual([miss.text for miss in result.misses], [])
        grip = next(span for span in result.spans if span.type == "grip" and span.start < span.end)
        hand = trace(
            self.settings.target, [bone_of(grip.limb.replace("_h", "H"))], [round((grip.start + grip.end) / 2)]
        )
        self.assertLess(math.dist(hand[0, 0, :2], (x, -z)), 0.15)

    @needs_data
    def test_takes_as_blender_imports_them(self):
        for name in "cmu_09_11_run.fbx", "pab_walk.fbx", "fair_jump_zup.bvh":
            with self.subTest(name):
                action = retarget(scenery.import_file(DATA / "takes" / name), self.target)
                self.frames = frames_of(action)
                self.assertLess(max(scenery.slides_mm(self.target, action.sinew.spans, self.frames)[0]), 1)
                self.assertAlmostEqual(self.path("leftToes")[:, 2].min(), 0.02, delta=0.03)
                self.assertGreater(np.median(self.path("head")[:, 2]), 0.7)
