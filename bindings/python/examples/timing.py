"""Times Python beside the command line, in turns. Usage: timing.py TAKE BODY [TAKE BODY]..."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sinew

PROGRAM = str(Path(sinew.__file__).parent / "native/bin/sinew")
SCRIPT = "import sinew, sys; sinew.retarget(*sys.argv[1:3]).save(sys.argv[3])"


def time_pair(take: str, body: str, folder: Path) -> None:
    """Prints the best time of each way, over the command's."""
    ways = {
        "command": lambda out: subprocess.run(
            [PROGRAM, "retarget", take, "--body", body, "-o", out], capture_output=True
        ),
        "call": lambda out: sinew.retarget(take, body).save(out),
        "new interpreter": lambda out: subprocess.run([sys.executable, "-c", SCRIPT, take, body, out], check=True),
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(15):
        for name, way in ways.items():
            start = time.perf_counter()
            way(folder / f"{name}.glb")  # type: ignore[no-untyped-call]
            times[name].append(time.perf_counter() - start)
    assert len({(folder / f"{name}.glb").read_bytes() for name in ways}) == 1
    base = min(times.pop("command"))
    ratios = ", ".join(f"{name} {min(each) / base:.2f}" for name, each in times.items())
    print(f"{Path(take).name} on {Path(body).name}: command {1000 * base:.0f} ms; {ratios}")


with tempfile.TemporaryDirectory() as scratch:
    for pair in zip(sys.argv[1::2], sys.argv[2::2]):
        time_pair(*pair, Path(scratch))
