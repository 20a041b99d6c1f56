"""Makes wheels from the native packages. It is pip's build backend too, and needs only the standard library.

Usage: sinew_backend.py ARCHIVE...    writes a wheel beside each archive that packaging/package made
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import generate_raw

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "bindings/python"
# For each archive, its wheel's platform and the files that go into it.
PLATFORMS = {
    "linux-x64.tar.gz": (
        "manylinux_2_17_x86_64.manylinux2014_x86_64",
        ["bin/sinew", "lib/libsinew.so.1", "lib/libsinew_io.so.1"],
    ),
    "windows-x64.zip": ("win_amd64", ["bin/sinew.exe", "bin/sinew.dll", "bin/sinew_io.dll"]),
}
LICENCES = re.compile(r"share/doc/sinew/(LICENSE|licences/(?:jolt|jansson|zlib|mingw-w64)/.+)")
METADATA = """Metadata-Version: 2.1
Name: sinew
Version: {version}
Summary: Retargeting that keeps contacts true, and a human body in a physical world
License: MIT
Classifier: Programming Language :: Python :: 3
Classifier: Typing :: Typed
Requires-Python: >=3.9
Requires-Dist: numpy>=1.21
Description-Content-Type: text/markdown

"""


def version() -> str:
    found = re.search(r"project\(sinew VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))
    assert found
    return found[1]


def read_archive(archive: Path) -> dict[str, bytes]:
    """Its files by their paths below the top folder, with links followed."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            return {name.partition("/")[2]: zipped.read(name) for name in zipped.namelist() if name[-1] != "/"}
    with tarfile.open(archive) as tar:
        opened = ((member.name, tar.extractfile(member)) for member in tar.getmembers())
        return {name.partition("/")[2]: file.read() for name, file in opened if file}


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    """With no dates, so that the same files give the same bytes."""
    part = path.with_suffix(".part")
    with zipfile.ZipFile(part, "w") as zipped:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/native/bin/" in name else 0o100644) << 16
            zipped.writestr(entry, data, zipfile.ZIP_DEFLATED)
    part.replace(path)


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(archive: Path, folder: Path) -> Path:
    tag, binaries = PLATFORMS[archive.name.removeprefix(f"sinew-{version()}-")]
    native = read_archive(archive)
    files = {f"sinew/{path.name}": path.read_bytes() for path in sorted((PACKAGE / "sinew").glob("*.py"))}
    files["sinew/raw.py"] = generate_raw.generate(json.loads(native["share/sinew/sinew.json"])).encode()
    files["sinew/py.typed"] = b""
    files.update({f"sinew/native/{name}": native[name] for name in binaries})
    for scene in "floor.json", "playground.json":
        files[f"sinew/native/scenes/{scene}"] = (ROOT / "demos" / scene).read_bytes()
    info = f"sinew-{version()}.dist-info"
    for name in sorted(native):
        licence = LICENCES.fullmatch(name)
        if licence:
            files[f"{info}/licenses/{licence[1].removeprefix('licences/')}"] = native[name]
    files[f"{info}/METADATA"] = METADATA.format(version=version()).encode() + (PACKAGE / "README.md").read_bytes()
    tags = "".join(f"Tag: py3-none-{each}\n" for each in tag.split("."))
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: sinew\nRoot-Is-Purelib: false\n{tags}".encode()
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\nsinew = sinew.__main__:main\n"
    record = "".join(record_line(name, data) for name, data in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    wheel = folder / f"sinew-{version()}-py3-none-{tag}.whl"
    write_zip(wheel, files)
    return wheel


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise SystemExit("Sinew is built from source on x86-64 Linux. On Windows, install the wheel of a release.")
    # pip's isolation is not meant for the tools that the build fetches.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with tempfile.TemporaryDirectory() as build:
        subprocess.run(["make", "dist", "TARGET=linux", f"BUILD={build}"], cwd=ROOT, env=environment, check=True)
        return write_wheel(Path(build, "dist", f"sinew-{version()}-linux-x64.tar.gz"), Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"sinew-{version()}"
    about = f"--add-virtual-file={name}/PKG-INFO:{METADATA.format(version=version())}"
    output = Path(sdist_directory, f"{name}.tar.gz").resolve()
    subprocess.run(["git", "archive", f"--prefix={name}/", about, "-o", output, "HEAD"], cwd=ROOT, check=True)
    return output.name


if __name__ == "__main__":
    for argument in map(Path, sys.argv[1:]):
        made = write_wheel(argument, argument.parent)
        print(f"{made}: {made.stat().st_size // 1000} kB")
