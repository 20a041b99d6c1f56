"""The sandbox against the scripted OpenXR runtime of tests/openxr. Usage: scripted.py SANDBOX RUNTIME [TEST...]

A sandbox for Windows runs under wine. SINEW_SANDBOX names another than the build's.
"""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from driver import STALL_S, State, display

SKIPPED = 77
HEAD_HEIGHT_M = 1.5


@dataclass
class Run:
    states: list[State]  # of the frames in the headset
    messages: list[str]  # the sandbox's
    shown: list[int]  # the frames that held a picture
    failed: set[str]  # the calls that the script failed


Play = Callable[[str], Run]


def run_script(command: list[str], environment: dict[str, str], script: str) -> Run:
    arguments = ["--plain", "--size", "64x48", "--height", "1.7", "--watch", "-"]
    done = subprocess.run(command + arguments, env=environment | {"XR_SCRIPT": " " + script}, capture_output=True,
                          text=True, timeout=STALL_S)
    lines = done.stderr.splitlines()
    assert done.returncode == 0 and "runtime: fault" not in done.stderr, done.stderr
    assert "OpenXR loader is not installed" not in done.stderr, done.stderr
    states = [json.loads(line) for line in done.stdout.splitlines()]
    return Run([state for state in states if state["headset"]], [line for line in lines if line.startswith("sinew: ")],
               [int(line.split()[-1]) for line in lines if line.startswith("runtime: shown")],
               {line.split()[-1] for line in lines if line.startswith("runtime: failed")})


def a_guessed_pose_counts_as_lost(play: Play) -> None:
    run = play("guessed=6-12 quit=16-16")
    assert [state["right"]["lost"] for state in run.states[3:16:4]] == [False, True, True, False]
    assert not any(state["left"]["lost"] for state in run.states[3:])
    assert all(abs(state["view"][0] - run.states[0]["view"][0]) < 0.05 for state in run.states)
    assert all(abs(state["pelvis"][0] - run.states[0]["pelvis"][0]) < 0.05 for state in run.states)
    assert run.messages == []


def a_stage_that_cannot_be_located_is_left(play: Play) -> None:
    assert play("no_stage=3-10 quit=12-12").messages == [], "a short gap is no reason to leave it"
    for script in "no_stage=0-99 quit=28-28", "CreateReferenceSpace=3-3 quit=8-8":
        run = play(script)
        assert len(run.messages) == 1 and "cannot locate a stage" in run.messages[0], run.messages
        last = run.states[-1]
        assert not last["right"]["lost"] and run.shown
        assert abs(last["view"][1] - 0.936 * 1.7) < 0.03, "the eyes are as high as the stature puts them"


def one_failed_call_is_made_again(play: Play) -> None:
    counts = {"BeginSession": 1, "PollEvent": 9, "WaitFrame": 3, "BeginFrame": 4, "LocateSpace": 30, "LocateViews": 5,
              "AcquireSwapchainImage": 11, "WaitSwapchainImage": 13, "ReleaseSwapchainImage": 15, "EndFrame": 12,
              "SyncActions": 6, "GetActionStateFloat": 7, "GetActionStateVector2f": 8, "GetActionStateBoolean": 9,
              "EndSession": 1}
    run = play(" ".join(f"{call}={count}-{count}" for call, count in counts.items()) + " quit=16-16")
    assert run.failed == set(counts) and run.messages == [], run
    assert len(run.shown) == 11 and run.shown[-1] == 16, "each of five failures costs one frame's picture"


def an_absent_headset_is_waited_for(play: Play) -> None:
    run = play("CreateInstance=1-1 GetSystem=1-2 CreateSwapchain=2-2 quit=4-4")
    causes = ["no OpenXR runtime answers", "finds no headset", "gives no swapchain", "the headset is connected"]
    assert len(run.messages) == len(causes) and all(a in b for a, b in zip(causes, run.messages)), run.messages
    assert run.shown == [1, 2, 3, 4]
    assert abs(run.states[-1]["view"][1] - HEAD_HEIGHT_M) < 0.03


def a_lost_headset_is_taken_up_again(play: Play) -> None:
    run = play("lose=3-3 quit=6-6")
    assert len(run.messages) == 2 and "is lost" in run.messages[0] and "is connected" in run.messages[1], run.messages
    assert run.shown == [1, 2, 4, 5, 6]
    run = play("BeginFrame=2-9999 quit=3-3")
    assert "is lost" in run.messages[0], "a call that keeps failing ends the session"


def the_context_is_restored_before_it_is_used(play: Play) -> None:
    assert play("thief=0-99 lose=4-4 quit=7-7").shown == [1, 2, 3, 5, 6, 7]


def vive_trackers_move_the_feet_once_they_are_calibrated(play: Play) -> None:
    """The left hand points at the menu's row for calibration, and its stick starts the three seconds."""
    run = play("worn=0-99 menu=3-3 point=5-7 aside=6-6 kick=72-99 quit=86-86")
    assert run.messages == [] and abs(run.states[-1]["stature"] - HEAD_HEIGHT_M / 0.936) < 0.01, run
    left, right = run.states[-1]["ankles"]
    assert abs(right[1] - left[1] - 0.3) < 0.02, (left, right)
    left, right = play("worn=0-99 kick=0-99 quit=4-4").states[-1]["ankles"]
    assert abs(right[1] - left[1]) < 0.02, "they count only after a calibration"


def main() -> int:
    if not shutil.which("Xvfb"):
        print("skipped: the sandbox's tests need Xvfb")
        return SKIPPED
    tests = [a_guessed_pose_counts_as_lost, a_stage_that_cannot_be_located_is_left, one_failed_call_is_made_again,
             an_absent_headset_is_waited_for, a_lost_headset_is_taken_up_again,
             the_context_is_restored_before_it_is_used, vive_trackers_move_the_feet_once_they_are_calibrated]
    command = [os.environ.get("SINEW_SANDBOX", sys.argv[1])]
    with display() as environment, tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "runtime.json")
        library = Path(shutil.copy(sys.argv[2], folder))
        runtime = {"library_path": f"./{library.name}"}
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "runtime": runtime}))
        # The graphics driver keeps memory to the end, which is no leak of ours.
        environment |= {"XR_RUNTIME_JSON": str(manifest), "ASAN_OPTIONS": "detect_leaks=0", "LP_NUM_THREADS": "0"}
        if library.suffix == ".dll":
            command.insert(0, "wine")
            key, value = r"HKLM\SOFTWARE\Khronos\OpenXR\1", f"Z:{manifest}".replace("/", "\\")
            subprocess.run(["wine", "reg", "add", key, "/f", "/v", "ActiveRuntime", "/d", value], env=environment,
                           check=True)
        for test in tests:
            if test.__name__ in sys.argv[3:] or not sys.argv[3:]:
                test(lambda script: run_script(command, environment, script))
                print(f"[       OK ] {test.__name__}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
