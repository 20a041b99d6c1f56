"""The sandbox under Xvfb, played with synthetic keys and mouse. Usage: desk.py BUILD_FOLDER [TEST...]"""
import csv
import json
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from driver import Sandbox, State, display, expect_picture, read_png

SKIPPED = 77
RADIANS_A_PIXEL = 0.0025


class Player(Sandbox):
    def __init__(self, build: Path, arguments: list[str], environment: dict[str, str], folder: Path) -> None:
        super().__init__(build, ["--plain", "--size", "200x150", *arguments], environment, folder / "errors.txt")
        self.environment = environment
        self.next_state()
        self.send("search", "--name", "Sinew sandbox", "windowfocus", "mousemove", "--window", "%1", "100", "75")
        self.send("click", "1")
        self.wait(0.3)

    def send(self, *words: str) -> None:
        subprocess.run(["xdotool", *words], env=self.environment, check=True)

    def look_at(self, point: list[float]) -> None:
        for _ in range(40):
            state = self.wait(0.1)
            x, y, z = (to - at for to, at in zip(point, state["view"]))
            look = state["look"]
            across = math.remainder(math.atan2(x, -z) - math.atan2(look[0], -look[2]), math.tau)
            down = math.asin(look[1]) - math.atan2(y, math.hypot(x, z))
            if max(abs(across), abs(down)) < 0.01:
                return
            pixels = [round(max(-250, min(250, angle / RADIANS_A_PIXEL))) for angle in (across, down)]
            self.send("mousemove_relative", "--", *map(str, pixels))
        raise AssertionError(f"the mouse does not turn the view to {point}")


def walks_lifts_and_throws(build: Path, environment: dict[str, str], folder: Path) -> None:
    run = folder / "run.sinew"
    with Player(build, ["--desk", "--watch", "book", "--record", str(run)], environment, folder) as player:
        book = player.next_state()["position"]
        player.look_at([book[0], 1.6, book[2]])
        player.send("keydown", "w")
        player.until("it reaches the table", lambda state: state["pelvis"][2] < -3.1, 6)
        player.wait(0.5)  # and presses against it, however fast the machine is
        player.send("keyup", "w")
        player.wait(0.7)
        player.look_at(book)
        player.send("mousedown", "3")
        player.until("the hand grips the book", lambda state: state["right"]["holds"] == "book")
        player.wait(0.6)
        player.look_at([0, 3, -12])
        player.until("the book is lifted", lambda state: state["position"][1] > book[1] + 0.4)
        player.send("key", "f")
        flying = player.until("the book leaves the hand", lambda state: not state["right"]["holds"])
        player.send("mouseup", "3")
        landed = player.until("the book lands", lambda state: state["position"][1] < 0.3)
        assert math.hypot(*flying["velocity"]) > 2.5 and landed["position"][2] < book[2] - 1.5, (flying, landed)
        player.send("key", "Tab")
        player.until("the menu opens", lambda state: state["menu"])
        player.wait(0.2)
        player.send("mousemove", "0", "0")
        change_strength_and_reset(player, book)
        player.stop()
        assert player.states[-1]["recoveries"] == 0
        expect_same_replay(build, run, player.states, folder)


def change_strength_and_reset(player: Player, book: list[float]) -> None:
    """With the mouse on the first row of the menu, and then by the keys."""
    player.send("search", "--name", "Sinew sandbox", "mousemove", "--window", "%1", "128", "36")
    player.wait(0.2)
    player.send("click", "1")
    player.until("strength rises", lambda state: state["strength"] == 1.25)
    player.send("key", "Down", "Down", "Left")
    player.until("the stature falls", lambda state: abs(state["stature"] - 1.7) < 1e-6)
    player.send("key", *["Down"] * 3, "Return")
    player.until("the props are back", lambda state: math.dist(state["position"], book) < 0.01)
    player.wait(1)


def expect_same_replay(build: Path, run: Path, states: list[State], folder: Path) -> None:
    result = subprocess.run([build / "sinew", "play", run, "--trace", folder / "trace.csv"],
                            capture_output=True, text=True, check=True)
    assert "differs" not in result.stderr, result.stderr
    with (folder / "trace.csv").open() as file:
        rows = list(csv.DictReader(file))
    for state in states:
        row = rows[state["tick"]]
        for key, name in ("pelvis", "pelvis"), ("position", "book"):
            assert math.dist(state[key], [float(row[f"{name}_{axis}"]) for axis in "xyz"]) < 1e-5, (state, name)


def mantles_a_ledge(build: Path, environment: dict[str, str], folder: Path) -> None:
    with Player(build, ["--desk", "--watch", "-", "--place", "ledge_90"], environment, folder) as player:
        start = player.wait(0.3)["pelvis"]
        for key, side, across in ("q", "left", -0.2), ("e", "right", 0.2):
            player.look_at([start[0] + across, 0.9, start[2] - 0.55])
            player.send("keydown", key)
            player.until(f"the {side} hand holds the ledge", lambda state: state[side]["holds"])
        player.send("keydown", "space")
        player.wait(1)
        player.send("keydown", "w")
        player.until("the hips are over the ledge",
                     lambda state: state["pelvis"][2] < start[2] - 0.55 and state["pelvis"][1] > 0.95)
        player.send("keyup", "q", "keyup", "e", "keyup", "space")
        player.until("it stands on the ledge", lambda state: state["pelvis"][1] > 1.65)
        player.send("keyup", "w")


def pulls_up_and_crawls(build: Path, environment: dict[str, str], folder: Path) -> None:
    with Player(build, ["--desk", "--watch", "-", "--place", "pull_up_bar"], environment, folder) as player:
        start = player.wait(0.3)["pelvis"]
        for key, side, across in ("q", "left", -0.15), ("e", "right", 0.15):
            player.look_at([start[0] + across, 2.08, -10])
            player.send("keydown", key)
            player.until(f"the {side} hand holds the bar", lambda state: state[side]["holds"])
        player.send("keydown", "space")
        player.until("the body rises", lambda state: state["pelvis"][1] > start[1] + 0.4)
        player.send("keyup", "q", "keyup", "e", "keyup", "space", "key", "x")
        player.until("it lies down", lambda state: state["pelvis"][1] < 0.5 and state["view"][1] < 0.6)


def climbs_the_wall(build: Path, environment: dict[str, str], folder: Path) -> None:
    scene = json.loads((Path(__file__).parents[2] / "demos" / "playground.json").read_text())
    wall = next(item for item in scene["objects"] if item["name"] == "holds")
    holds = [[at + by for at, by in zip(wall["position"], hold["position"])] for hold in wall["children"]]
    with Player(build, ["--desk", "--watch", "-", "--place", "climbing_wall"], environment, folder) as player:
        start = player.wait(0.3)["pelvis"]
        for key, side, across in [("q", "left", -0.2), ("e", "right", 0.2)] * 3:
            player.send("keyup", key)
            x, y, z = player.wait(0.3)["view"]
            player.look_at(min(holds, key=lambda hold: math.dist(hold, [x + across, y + 0.15, z])))
            player.send("keydown", key)
            state = player.until(f"the {side} hand has a hold", lambda state: state[side]["holds"])
            if state["left"]["holds"] and state["right"]["holds"]:
                player.send("keydown", "space")
                player.wait(0.5)
                player.send("keyup", "space")
        assert player.wait(0.3)["pelvis"][1] > start[1] + 0.7, player.states[-1]


def pauses_and_scrubs_a_replay(build: Path, environment: dict[str, str], folder: Path) -> None:
    with Player(build, ["throw", "--watch", "ball"], environment, folder) as player:
        player.send("key", "space", "Home")
        start = player.until("it is back at the start", lambda state: state["time"] == 0)
        player.send("key", "Right", "Right")
        first = player.until("it skips ahead", lambda state: state["time"] > 1.99)
        player.send("key", "Left")
        player.until("it skips back", lambda state: state["time"] < 1.01)
        player.send("key", "Right")
        again = player.until("it skips ahead again", lambda state: state["time"] > 1.99)
        assert again["position"] == first["position"] != start["position"]


def falls_back_to_the_window_and_draws(build: Path, environment: dict[str, str], folder: Path) -> None:
    without_runtime = environment | {"XR_RUNTIME_JSON": str(folder / "absent.json")}
    arguments = ["--watch", "-", "--place", "crates", "--capture", str(folder / "window.png")]
    with Player(build, arguments, without_runtime, folder) as player:
        player.stop()
        assert sum("uses the window" in line for line in player.log.read_text().splitlines()) == 1
    expect_picture(read_png(folder / "window.png"))
    subprocess.run([build / "sinew-sandbox", "--screenshot", folder / "overview.png", "--size", "480x270", "--plain"],
                   env=environment, check=True)
    expect_picture(read_png(folder / "overview.png"))


def main() -> int:
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        print("skipped: the sandbox's tests need Xvfb and xdotool")
        return SKIPPED
    tests = [walks_lifts_and_throws, mantles_a_ledge, pulls_up_and_crawls, climbs_the_wall,
             pauses_and_scrubs_a_replay, falls_back_to_the_window_and_draws]
    for test in tests:
        if sys.argv[2:] and test.__name__ not in sys.argv[2:]:
            continue
        with display() as environment, tempfile.TemporaryDirectory() as folder:
            # The graphics driver keeps memory to the end, which is no leak of ours.
            environment |= {"ASAN_OPTIONS": "detect_leaks=0", "LP_NUM_THREADS": "0"}
            test(Path(sys.argv[1]), environment, Path(folder))
        print(f"[       OK ] {test.__name__}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
