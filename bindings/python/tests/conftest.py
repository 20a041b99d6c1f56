import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(os.environ["SINEW_SOURCE"])
DATA = SOURCE.parent / "shared/data"
TAKE, SCENE, SCRIPT = (f"synthetic_pole.{end}" for end in ("bvh", "scene.json", "script.json"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real takes and bodies are absent")


def cli(*arguments):
    """The command that the wheel installed."""
    done = subprocess.run(["sinew", *map(str, arguments)], capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def same_bytes(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    cli("sample", folder, "--rate", 20)
    for name in "knight.glb", "knight.gltf", "dance.fbx":
        body = "adult" if name == "dance.fbx" else "stocky"
        cli("retarget", folder / TAKE, "--body", body, "--to", 5, "-o", folder / name)
    return folder


@pytest.fixture(autouse=True)
def folder(samples, tmp_path, monkeypatch):
    """Each test starts in a folder of its own, with the pole routine, a short take and a body."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
