"""The sandbox against Monado, with a scripted head and controllers. tools/test-xr runs it, in a network namespace of
its own, whose loopback holds nothing but the Monado that is started here. Usage: headset.py BUILD_FOLDER"""
import contextlib
import math
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from driver import Sandbox, State, display, expect_picture, read_png

# The packet of Monado 25's remote driver.
PORT, PACKET_BYTES = 4242, 376
HEAD_AT, HANDS_AT = 104, (136, 256)
SQUEEZE_AT, STICK_AT, ACTIVE_AT, B_CLICK_AT, TRIGGER_CLICK_AT = 76, 84, 105, 110, 112
CALIBRATE_ROW_M = 4.5 * 0.055  # above the eyes
LEFT, RIGHT = 0, 1
Vector = tuple[float, float, float]


def pitched(angle: float) -> tuple[float, ...]:
    return math.sin(angle / 2), 0, 0, math.cos(angle / 2)


class Trackers:
    def __init__(self) -> None:
        self.link = socket.create_connection(("127.0.0.1", PORT))
        self.packet = bytearray(self.link.recv(PACKET_BYTES, socket.MSG_WAITALL))
        self.stand()

    def set(self, at: int, layout: str, *values: float) -> None:
        struct.pack_into("<" + layout, self.packet, at, *values)
        self.link.sendall(self.packet)

    def head(self, position: Vector, pitch: float = 0) -> None:
        self.set(HEAD_AT, "7f", *pitched(pitch), *position)

    def hand(self, side: int, position: Vector, pitch: float = 1.2) -> None:
        self.set(HANDS_AT[side], "7f", *pitched(pitch), *position)

    def stand(self) -> None:
        self.head((0, 1.64, 0))
        for side in LEFT, RIGHT:
            self.hand(side, (0.44 * side - 0.22, 1.15, -0.25))
            self.set(HANDS_AT[side] + ACTIVE_AT, "?", True)


@contextlib.contextmanager
def monado(environment: dict[str, str], folder: Path) -> Iterator[tuple[Trackers, "subprocess.Popen[bytes]"]]:
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], "run this by tools/test-xr"
    with (folder / "monado.txt").open("w") as log:
        service = subprocess.Popen(["monado-service"], env=environment, stdout=log, stderr=log)
    try:
        for _ in range(600):
            assert service.poll() is None, (folder / "monado.txt").read_text()
            if (folder / "monado_comp_ipc").exists():
                with contextlib.suppress(ConnectionRefusedError):
                    trackers = Trackers()
                    break
            time.sleep(0.1)
        yield trackers, service
    finally:
        service.kill()
        service.wait()


def bring_palm(sandbox: Sandbox, trackers: Trackers, start: Vector, goal: list[float]) -> Vector:
    """Moves the right controller until the palm is at a point of the world, whatever offset the runtime gives it."""
    x, y, z = start
    for _ in range(40):
        gap = [to - at for to, at in zip(goal, sandbox.wait(0.15)["right"]["palm"])]
        if math.hypot(*gap) < 0.015:
            return x, y, z
        share = min(0.8, 0.12 / math.hypot(*gap))
        x, y, z = x + share * gap[0], y + share * gap[1], z + share * gap[2]
        trackers.hand(RIGHT, (x, y, z))
    raise AssertionError(f"the palm does not get to {goal}: {sandbox.states[-1]}")


def follows_and_lifts(sandbox: Sandbox, trackers: Trackers) -> None:
    standing = sandbox.wait(1)
    for step in range(1, 6):
        trackers.head((-0.03 * step, 1.64 - 0.06 * step, -0.03 * step), -0.12 * step)
        bent = sandbox.wait(0.15)
    bent = sandbox.wait(0.5)
    assert abs(standing["view"][1] - bent["view"][1] - 0.3) < 0.02, (standing, bent)
    assert bent["pelvis"][1] < standing["pelvis"][1] - 0.1, (standing, bent)
    brick = bent["position"]
    above = bring_palm(sandbox, trackers, (0.22, 1.15, -0.25), [brick[0], brick[1] + 0.2, brick[2] + 0.05])
    x, y, z = bring_palm(sandbox, trackers, above, [brick[0] + 0.02, brick[1] + 0.08, brick[2] + 0.08])
    trackers.hand(RIGHT, (x, y - 0.02, z))
    trackers.set(HANDS_AT[RIGHT] + SQUEEZE_AT, "f", 1)
    sandbox.until("the hand grips the brick", lambda state: state["right"]["holds"] == "brick")
    for step in range(1, 6):
        trackers.hand(RIGHT, (x, y + 0.06 * step, z))
        sandbox.wait(0.1)
    lifted = sandbox.until("the brick is lifted", lambda state: state["position"][1] > brick[1] + 0.22)
    print(f"the body follows, and a grip lifts the brick by {lifted['position'][1] - brick[1]:.2f} m")
    trackers.set(HANDS_AT[RIGHT] + ACTIVE_AT, "?", False)
    assert sandbox.until("tracking is lost", lambda state: state["right"]["lost"])["right"]["holds"] == "brick"
    trackers.set(HANDS_AT[RIGHT] + ACTIVE_AT, "?", True)
    sandbox.until("tracking returns", lambda state: not state["right"]["lost"])
    trackers.set(HANDS_AT[RIGHT] + SQUEEZE_AT, "f", 0)
    trackers.hand(LEFT, (-0.3, 0.6, -0.45))
    seen = len(sandbox.states)
    sandbox.until("a hand hits the table",
                  lambda _: any(state["left"]["impact"] > 0 for state in sandbox.states[seen:]))
    trackers.stand()


def walk_back(sandbox: Sandbox, trackers: Trackers) -> tuple[State, State]:
    before = sandbox.wait(0.7)
    trackers.set(HANDS_AT[LEFT] + STICK_AT, "2f", 0, -1)
    after = sandbox.wait(0.7)
    trackers.set(HANDS_AT[LEFT] + STICK_AT, "2f", 0, 0)
    return before, after


def menu_takes_the_stick(sandbox: Sandbox, trackers: Trackers) -> None:
    trackers.hand(LEFT, (-0.05, 1.55, -0.3), 0)
    sandbox.wait(0.5)
    trackers.set(HANDS_AT[LEFT] + B_CLICK_AT, "?", True)
    sandbox.until("the menu opens", lambda state: state["menu"])
    trackers.set(HANDS_AT[LEFT] + B_CLICK_AT, "?", False)
    before, after = walk_back(sandbox, trackers)
    assert math.dist(before["view"], after["view"]) < 0.02, "the stick moved the player while it aimed at the menu"
    trackers.hand(LEFT, (-0.25, 1.0, -0.1), -1.2)
    before, after = walk_back(sandbox, trackers)
    assert after["view"][2] > before["view"][2] + 0.5, "the stick does not walk"
    print("the stick belongs to the menu while it aims there, and walks otherwise")


def calibrates(sandbox: Sandbox, trackers: Trackers, measure: str, stature_m: float) -> None:
    """Opens the menu, points at Calibrate, and then stands 1.5 m to the eyes with the palms 1.6 m apart."""
    trackers.stand()
    trackers.hand(LEFT, (-0.05, 1.55, -0.3), 0)
    sandbox.wait(0.5)
    if not sandbox.next_state()["menu"]:
        trackers.set(HANDS_AT[LEFT] + B_CLICK_AT, "?", True)
        sandbox.until("the menu opens", lambda state: state["menu"])
        trackers.set(HANDS_AT[LEFT] + B_CLICK_AT, "?", False)
    trackers.hand(LEFT, (-0.05, 1.64 + CALIBRATE_ROW_M, -0.8), 0)
    before = sandbox.wait(0.3)["stature"]
    trackers.set(HANDS_AT[LEFT] + TRIGGER_CLICK_AT, "?", True)
    sandbox.until("the menu gives way to the countdown", lambda state: not state["menu"])
    trackers.set(HANDS_AT[LEFT] + TRIGGER_CLICK_AT, "?", False)
    trackers.head((0, 1.5, 0))
    for side in LEFT, RIGHT:
        trackers.hand(side, (1.6 * side - 0.8, 1.3, 0))
    after = sandbox.until("the stature is measured", lambda state: state["stature"] != before)["stature"]
    assert abs(after - stature_m) < 0.02, after
    print(f"Calibrate finds {after:.2f} m from the {measure}")


def survives_recentring(sandbox: Sandbox, trackers: Trackers, environment: dict[str, str]) -> None:
    for step in range(1, 9):
        trackers.head((-0.06 * step, 1.5 - 0.02 * step, 0.06 * step))
        sandbox.wait(0.1)
    before = sandbox.wait(1)
    subprocess.run(["monado-ctl", "-c"], env=environment, check=True, capture_output=True)
    sandbox.until("the floor is found anew", lambda state: state["view"][1] > before["view"][1] + 0.1)
    after = sandbox.wait(1)
    assert abs(after["view"][1] - 0.936 * after["stature"]) < 0.02, after
    assert abs(after["view"][0]) < 0.02 and abs(after["pelvis"][0]) < 0.05 and after["recoveries"] == 0, after
    print("recentring carries the player to the middle of play space, and finds the floor anew")


def waits_out_of_focus(sandbox: Sandbox, rival: Sandbox) -> None:
    """A second program takes the headset, and gives it back."""
    with rival:
        rival.wait(0.2)
        paused = sandbox.until("the focus is lost", lambda state: state["waits"], 60)
        rival.wait(0.5)
        assert sandbox.next_state()["time"] == paused["time"]
        rival.stop()
    resumed = sandbox.until("the focus returns", lambda state: not state["waits"])
    assert resumed["time"] < paused["time"] + 0.11 and sandbox.wait(0.3)["recoveries"] == 0
    print("the world waits while another program has the focus")


def expect_two_eyes(path: Path) -> None:
    rows = read_png(path)
    half = len(rows[0]) // 2
    left, right = [row[:half] for row in rows], [row[half:] for row in rows]
    expect_picture(left)
    expect_picture(right)
    assert left != right
    print(f"both eyes render, at {half} x {len(rows)}")


def play(build: Path, environment: dict[str, str], folder: Path) -> None:
    arguments = ["--plain", "--size", "64x48", "--place", "table", "--watch", "brick"]
    with monado(environment, folder) as (trackers, service):
        log = folder / "errors.txt"
        with Sandbox(build, [*arguments, "--capture", str(build / "headset.png")], environment, log) as sandbox:
            sandbox.next_state()
            assert "uses the window" not in sandbox.log.read_text(), sandbox.log.read_text()
            follows_and_lifts(sandbox, trackers)
            menu_takes_the_stick(sandbox, trackers)
            calibrates(sandbox, trackers, "eyes", 1.5 / 0.936)
            trackers.stand()
            waits_out_of_focus(sandbox, Sandbox(build, arguments, environment, folder / "rival.txt"))
            sandbox.stop()
            said = sandbox.log.read_text() + "".join(sandbox.other_output)
            assert "Core Validation Layer is initialized" in said, said
            assert "VALID_ERROR" not in said and "VALID_WARN" not in said and "refuses" not in said, said
            assert sandbox.states[-1]["recoveries"] == 0
        print("the core validation layer logs no error")
        expect_two_eyes(build / "headset.png")
        trackers.stand()
        with Sandbox(build, [*arguments, "--no-stage", "--height", "1.5"], environment, log) as sandbox:
            assert abs(sandbox.wait(0.7)["view"][1] - 0.936 * 1.5) < 0.02
            print("with no stage, the floor follows from the stature")
            calibrates(sandbox, trackers, "arms", 1.6 / 0.87)
            survives_recentring(sandbox, trackers, environment)
            service.kill()
            sandbox.until("the window takes over", lambda _: "the headset is lost" in sandbox.log.read_text())
            sandbox.wait(0.3)
            print("when the runtime dies, the window takes over")


def main() -> None:
    with display() as environment, tempfile.TemporaryDirectory() as folder:
        environment |= {
            "XDG_RUNTIME_DIR": folder,
            "XR_RUNTIME_JSON": "/usr/share/openxr/1/openxr_monado.json",
            "XRT_NO_STDIN": "1",
            "XRT_COMPOSITOR_FORCE_XCB": "1",
            "XRT_COMPOSITOR_SCALE_PERCENTAGE": "60",
            "P_OVERRIDE_ACTIVE_CONFIG": "remote",
            "XR_ENABLE_API_LAYERS": "XR_APILAYER_LUNARG_core_validation",
            "XR_CORE_VALIDATION_EXPORT_TYPE": "text",
        }
        play(Path(sys.argv[1]), environment, Path(folder))


if __name__ == "__main__":
    main()
