"""The guide's examples run, in their order."""

import re
import shutil
from pathlib import Path

from conftest import SCENE, SOURCE, TAKE

import sinew


def test_the_guide_runs():
    sinew.retarget(TAKE, "adult", scene=SCENE, end_s=10).save("dance.bvh")
    shutil.copy(SCENE, "pole.json")
    clip = sinew.load_take("dance.bvh")
    own = clip.rig.skeleton()
    names = dict(names=own.names, parents=own.parents, rest=own.rest, poses=clip.local_poses()[:60])
    blocks = re.findall(r"```python\n(.*?)```", (SOURCE / "docs/python.md").read_text("utf-8"), re.S)
    assert len(blocks) >= 5
    for block in blocks:
        exec(block, names)
    assert all(Path(f"out.{end}").stat().st_size for end in ("glb", "fbx", "html"))
