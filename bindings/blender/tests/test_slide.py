"""Planted feet, by Blender's own evaluated bones, beside Copy Rotation constraints. It prints the figures."""

import unittest

import bpy
import numpy as np
import scenery
from mathutils import Matrix
from scenery import DATA, is_slow, needs_data


class Slide(unittest.TestCase):
    def check(self, name, source, target, metres_per_unit=1.0):
        action = scenery.retarget(source, target)
        frames = scenery.frames_of(action)
        own, toes = scenery.slides_mm(target, action.sinew.spans, frames, metres_per_unit)
        whole = scenery.slides_mm(target, action.sinew.spans, frames, metres_per_unit, margin=0)[0]
        scenery.copy_rotations(source, target)
        copied = scenery.slides_mm(target, None, frames, metres_per_unit, toes)[0]
        print(
            f"\n{name}: {len(own)} plants, {sum(len(at) for _, at in toes)} frames. Median and worst in mm: Sinew "
            f"{np.median(own):.2f}, {max(own):.2f}; Copy Rotation {np.median(copied):.1f}, {max(copied):.1f}. "
            f"Whole plants: {max(whole):.2f}. Gate: {action.sinew.slide_mm:.2f}",
            *scenery.messages(),
        )
        self.assertGreaterEqual(sum(len(at) for _, at in toes), 30)
        self.assertLess(max(own), 1)
        self.assertGreater(max(copied), 3)
        self.assertFalse([text for text in scenery.messages() if "overrides" in text])

    def real_take(self):
        return scenery.import_file(DATA / "takes/accad_walk_turn_180.bvh", global_scale=0.01)

    def test_mannequin(self):
        scenery.clear()
        self.check("stocky", scenery.synthetic_walk(), scenery.mannequin("stocky"))

    def test_rigify(self):
        scenery.clear()
        source, rig = scenery.synthetic_walk(), scenery.rigify_human()
        action = scenery.retarget(source, rig)
        keyed = {curve.data_path.split('"')[1] for curve in scenery.curves_of(action)}
        self.assertLessEqual({"torso", "spine_fk", "head", "thigh_fk.L", "toe_fk.R", "hand_fk.L"}, keyed)
        self.assertFalse([name for name in keyed if name[:4] in ("DEF-", "ORG-", "MCH-")])
        self.check("Rigify, basic", source, rig)

    @needs_data
    def test_five_bodies(self):
        for name in (
            "kaykit_knight.glb",
            "quaternius_female_unreal.glb",
            "gdquest_mannequin.glb",
            "godette_vrm0.vrm",
            "pab_arnaud.fbx",
        ):
            with self.subTest(name):
                scenery.clear()
                body = scenery.import_file(DATA / "bodies" / name)
                self.check(name, self.real_take(), body)

    @needs_data
    @is_slow
    def test_other_bodies(self):
        for name in (
            "big_buck_bunny_unreal.glb",
            "cesium_man_unnamed.glb",
            "kenney_zombie_unreal.glb",
            "quaternius_rigify_mannequin.gltf",
            "100style_skeleton.fbx",
        ):
            with self.subTest(name):
                scenery.clear()
                body = scenery.import_file(DATA / "bodies" / name)
                self.check(name, self.real_take(), body)

    @needs_data
    @is_slow
    def test_rigify_with_face_and_fingers(self):
        scenery.clear()
        self.check("Rigify, full", self.real_take(), scenery.rigify_human("human"))

    def test_armature_scaled_by_a_hundredth(self):
        scenery.clear()
        body = scenery.mannequin("lanky")
        for thing in body, *body.children:
            thing.data.transform(Matrix.Scale(100, 4))
        body.scale *= 0.01
        bpy.context.view_layer.update()
        self.check("lanky, scaled by 0.01", self.real_take() if DATA.is_dir() else scenery.synthetic_walk(), body)
