import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from conftest import DATA, SCENE, TAKE, needs_data

import sinew


def remove_files():
    for path in Path().iterdir():
        path.unlink()


@pytest.mark.parametrize(
    ("body", "root_motion"), [("knight.gltf", "hips"), ("knight.glb", "root"), ("child", "root"), (None, "none")]
)
def test_a_result_needs_no_file_once_pickled(body, root_motion):
    body = body or sinew.Rig(sinew.load_rig("lanky").skeleton())
    result = sinew.retarget(TAKE, body, scene=SCENE, end_s=6, root_motion=root_motion)
    ends = "glb", "bvh", "fbx", "vrma"
    expected, report, pickled = [result.to_bytes(end) for end in ends], result.report(), pickle.dumps(result)
    remove_files()
    copy = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert (copy.gates, copy.script, copy.ok) == (result.gates, result.script, result.ok)
    assert [copy.to_bytes(end) for end in ends] == expected
    assert copy.report() == report
    assert pickle.loads(pickle.dumps(copy)).to_bytes("glb") == expected[0]


@needs_data
def test_a_pickle_holds_the_side_files_of_real_files():
    for path in (DATA / "bodies").glob("quaternius_rigify_mannequin.*"):
        shutil.copyfile(path, path.name)
    result = sinew.retarget("dance.fbx", "quaternius_rigify_mannequin.gltf")
    expected, pickled = result.to_bytes("glb"), pickle.dumps(result)
    remove_files()
    assert pickle.loads(pickled).to_bytes("glb") == expected


def test_a_pool_of_processes():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        jobs = [pool.submit(sinew.retarget, take, sinew.load_rig("knight.glb")) for take in ("dance.fbx", "absent.bvh")]
        assert jobs[0].result().to_bytes("glb") == sinew.retarget("dance.fbx", "knight.glb").to_bytes("glb")
        with pytest.raises(sinew.FileAccessError, match="absent"):
            jobs[1].result()


def test_the_dask_recipe_on_a_local_cluster():
    os.mkdir("takes")
    for body in "child", "lanky":
        sinew.retarget("dance.fbx", body).save(f"takes/{body}.bvh")
    Path("takes/empty.bvh").touch()
    recipe = Path(__file__).parent.parent / "examples/library.py"
    printed = subprocess.check_output([sys.executable, recipe, "takes", "knight.glb", "results"], text=True)
    assert "empty.bvh: the file is empty" in printed
    for body in "child", "lanky":
        assert Path(f"results/{body}.glb").read_bytes() == sinew.retarget(f"takes/{body}.bvh", "knight.glb").to_bytes(
            "glb"
        )
