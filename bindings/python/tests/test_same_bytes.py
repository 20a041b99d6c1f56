"""Python gives what the command gives."""

import json
import math
import re
from pathlib import Path

import pytest
from conftest import DATA, SCENE, SCRIPT, SOURCE, TAKE, cli, needs_data, same_bytes

import sinew


def test_readme_example():
    exec(re.search(r"```python\n(.*?)```", (SOURCE / "README.md").read_text("utf-8"), re.S)[1])
    cli("retarget", "dance.fbx", "--body", "knight.glb", "-o", "cli.glb")
    assert same_bytes("out.glb", "cli.glb")


@pytest.mark.parametrize(
    ("body", "end", "flags", "options"),
    [
        ("child", "bvh", f"--script {SCRIPT}", dict(script=SCRIPT)),
        ("child", "fbx", f"--script {SCRIPT} --from 2 --to 5", dict(script=Path(SCRIPT), start_s=2, end_s=5)),
        ("knight.glb", "vrma", f"--scene {SCENE} --loop", dict(scene=SCENE, loop=True)),
        (
            "knight.gltf",
            "gltf",
            "--from 1 --to 4 --rate 30 --turn 90",
            dict(start_s=1, end_s=4, rate_hz=30, turn_rad=math.pi / 2),
        ),
        ("knight.glb", "glb", "--to 4 --root-motion root", dict(end_s=4, root_motion="root")),
        ("lanky", "glb", "--to 4 --root-motion root --recentre", dict(end_s=4, root_motion="root", recentre=True)),
        (
            "lanky",
            "bvh",
            "--to 4 --no-root-motion --face-forward",
            dict(end_s=4, root_motion="turn_only", face_forward=True),
        ),
        ("lanky", "bvh", "--to 4 --root-motion none --scene floor", dict(end_s=4, root_motion="none", scene="floor")),
    ],
)
def test_options(body, end, flags, options):
    printed = json.loads(
        cli("retarget", TAKE, "--body", body, "-o", f"cli.{end}", "--report", "cli.html", "--json", *flags.split())
    )
    result = sinew.retarget(TAKE, body, **options)
    result.save(f"own.{end}")
    result.save_report("own.html")
    assert same_bytes(f"own.{end}", f"cli.{end}")
    assert same_bytes("own.html", "cli.html")
    assert result.ok == printed["ok"]
    assert {name: gate.value for name, gate in result.gates.items()} == {
        name: pytest.approx(gate["value"], abs=1e-4) for name, gate in printed["gates"].items()
    }
    assert [miss.text for miss in result.misses] == [miss["text"] for miss in printed["misses"]]
    loaded = sinew.retarget(sinew.load_take(TAKE), sinew.load_rig(body), **options)
    assert loaded.to_bytes(end) == Path(f"cli.{end}").read_bytes()


def test_contacts_and_their_repair():
    cli("contacts", TAKE, "--scene", SCENE, "--loop", "-o", "cli.json")
    script = sinew.find_contacts(TAKE, scene=SCENE, loop=True)
    script.save("own.json")
    assert same_bytes("own.json", "cli.json")
    assert all(verdict.ok for verdict in sinew.audit(script))

    plant = next(span for span in script.spans if span.type == "plant")
    plant.end_s += 6
    script.save("false.json")
    assert plant in [verdict.span for verdict in sinew.audit(script) if not verdict.ok and verdict.reason]
    cli("audit", "false.json", "--repair", "-o", "cli.json")
    sinew.repair("false.json").save("own.json")
    assert same_bytes("own.json", "cli.json")


def test_several_clips_in_one_file():
    cli("retarget", "dance.fbx", TAKE, "--body", "knight.glb", "--to", 3, "-o", "cli.glb")
    sinew.save_clips([sinew.retarget(take, "knight.glb", end_s=3).clip for take in ("dance.fbx", TAKE)], "own.glb")
    assert same_bytes("own.glb", "cli.glb")
    assert sinew.load_take("own.glb", clip="dance").clip_names[1] == "dance"


def test_inspection():
    printed = json.loads(cli("inspect", "dance.fbx", "--json"))
    take = sinew.load_take("dance.fbx")
    assert {bone: take.rig.joint_names[joint] for bone, joint in take.rig.bones.items()} == printed["bones"]
    assert (take.analysis.metres_per_unit, take.analysis.up, take.frame_count) == (
        printed["metres_per_unit"],
        printed["up"],
        printed["frames"],
    )


@needs_data
@pytest.mark.parametrize(
    ("take", "body", "end", "flags", "options"),
    [
        ("cmu_09_11_run.fbx", "kaykit_knight.glb", "glb", "", {}),
        ("pab_walk.fbx", "pab_arnaud.fbx", "fbx", "--loop", dict(loop=True)),
        ("fair_jump_zup.bvh", "quaternius_rigify_mannequin.gltf", "glb", "", {}),
        ("rokoko_dance.bvh", "godette_vrm0.vrm", "vrm", "--loop", dict(loop=True)),
        ("accad_walk.bvh", "100style_skeleton.fbx", "fbx", "--root-motion root", dict(root_motion="root")),
    ],
)
def test_real_files(take, body, end, flags, options):
    take, body = DATA / "takes" / take, DATA / "bodies" / body
    cli("retarget", take, "--body", body, "-o", f"cli.{end}", *flags.split())
    sinew.retarget(take, body, **options).save(f"own.{end}")
    assert same_bytes(f"own.{end}", f"cli.{end}")
    assert sinew.retarget(sinew.load_take(take), body, **options).to_bytes(end) == Path(f"cli.{end}").read_bytes()


@needs_data
def test_partners_of_real_files():
    first, second = (DATA / f"touch/cmu_salsa_partner_{letter}.bvh" for letter in "ab")
    flags = "--body stocky -o a.glb --partner-body lanky --partner-output b.glb"
    cli("retarget", first, "--partner", second, *flags.split())
    result = sinew.retarget(first, "stocky", partner=sinew.Partner(second, "lanky"))
    assert result.to_bytes("glb") == Path("a.glb").read_bytes()
    assert result.partner.to_bytes("glb") == Path("b.glb").read_bytes()
    assert any(span.on_partner for span in result.script.spans)
