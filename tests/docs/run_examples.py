"""Runs the manual's commands and loads its JSON, in a folder of small files with the names that it uses.

Usage: run_examples.py BUILD_FOLDER commands|sandbox|json

The pages' Python and JavaScript are run by those packages' tests. Their C, C#, GDScript, CMake and Blender code is
quoted from files that tests run, which tools/check_docs.py checks.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()
SKIPPED = 77
# These build, install or test Sinew itself, as .ci/run and the scripts that it calls do.
SET_UP = ("make ", "cmake ", "cc ", "tools/", "npm install ", "pip install ", "dotnet add ")


def blocks(language: str) -> list[tuple[str, str]]:
    return [(page.name, code) for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
            for code in re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.S | re.M)]


def run(command: str, place: str = "set-up") -> str:
    """Returns its warnings. A gate may fail on a stand-in, so status 1 passes."""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment["PATH"] = f"{BUILD}:{environment['PATH']}"
    done = subprocess.run(["bash", "-c", command], env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{place}: {command}\nended with status {done.returncode}:\n{done.stderr}")
    for output in re.findall(r"(?:-o|--trace|--report|--screenshot|--save-map|--out) (\S+)", command.split("#")[0]):
        if not Path(output).exists():
            sys.exit(f"{place}: {command}\nwrote no {output}:\n{done.stderr}")
    return done.stderr


def make_stand_ins() -> None:
    run("sinew play walk -o whole.bvh && sinew retarget whole.bvh --body adult --to 3.2 --rate 30 -o Walking_A.bvh")
    for body, name in ("stocky", "knight.glb"), ("lanky", "hero.fbx"), ("adult", "dance.fbx"):
        run(f"sinew retarget Walking_A.bvh --body {body} -o {name}")
    shutil.copy(ROOT / "tests/compat/recording_v1.sinew", "first.sinew")
    run("sinew play first.sinew --trackers recording.csv")
    run("sinew play Walking_A.bvh --points 6 --trackers worn.csv")
    copies = {"Walking_A.bvh": "dance.bvh walk.bvh run.bvh idle.bvh lead.bvh follow.bvh takes/walk.bvh",
              "knight.glb": "hero.glb elf.glb library.glb rigs/knight.glb", "hero.fbx": "odd.fbx",
              str(ROOT / "demos/playground.json"): "level.json"}
    for source, names in copies.items():
        for name in names.split():
            Path(name).parent.mkdir(exist_ok=True)
            shutil.copy(source, name)
    Path("build").symlink_to(BUILD)
    run("build/examples/example_copy_motion dance.bvh child copied.glb && test -s copied.glb || exit 2")
    pole = {"name": "pole", "shape": "cylinder", "radius": 0.02, "height": 3, "position": [1, 1.5, 0]}
    Path("pole.json").write_text(json.dumps({"version": 1, "objects": [pole]}))
    Path("level.gltf").write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "level.bin", "byteLength": 36}]}))
    Path("level.bin").write_bytes(bytes(20) + b"\0\0\x80\x3f" * 2 + bytes(8))


def run_commands(with_sandbox: bool) -> int:
    """The sandbox's window would wait for a person, so there it takes a picture."""
    count = 0
    for page, code in blocks("sh"):
        if ("sinew-sandbox" in code) != with_sandbox:
            continue
        for line in code.replace("\\\n", "").splitlines():
            command = line.split(" #")[0].strip()
            if command.startswith(SET_UP):
                continue
            if command.startswith("sinew-sandbox"):
                command += " --plain --size 64x64" + " --screenshot picture.png" * ("--screenshot" not in command)
            run(command, page)
            count += 1
    return count


def is_part_of(part: Any, whole: Any) -> bool:
    return all(item in whole[key] for key, items in part.items() for item in items)


def load_json() -> int:
    playground = json.loads((ROOT / "demos/playground.json").read_text())
    for page, code in blocks("json"):
        if code.startswith('"'):
            if not is_part_of(json.loads(f"{{{code}}}"), playground):
                sys.exit(f"{page}: this is not in the playground:\n{code}")
            continue
        content = json.loads(code)
        Path("example.json").write_text(code)
        skeleton = Path("dance.bvh").read_text()
        for bone, joint in content.get("bones", {}).items():
            skeleton = re.sub(rf"\b{bone}\b", joint or bone, skeleton)
        Path("renamed.bvh").write_text(skeleton)
        command = ("sinew audit example.json" if "spans" in content
                   else "sinew inspect renamed.bvh --map example.json" if "bones" in content
                   else "sinew simulate example.json --seconds 0.1")
        if "warning" in (said := run(command, page)):
            sys.exit(f"{page}: {code}\n{said}")
    return len(blocks("json"))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_stand_ins()
        if sys.argv[2] == "sandbox" and subprocess.run([BUILD / "sinew-sandbox", "--size", "64x64", "--screenshot",
                                                        "trial.png"]).returncode:
            print("skipped: the sandbox cannot draw here")
            return SKIPPED
        count = load_json() if sys.argv[2] == "json" else run_commands(sys.argv[2] == "sandbox")
    print(f"{count} examples ran")
    return count == 0


if __name__ == "__main__":
    sys.exit(main())
