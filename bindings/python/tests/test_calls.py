"""Errors, warnings, progress, Ctrl-C, threads and lifetimes."""

import gc
import html
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path

import pytest
from conftest import SCENE, TAKE

import sinew


def test_exceptions_have_the_librarys_message():
    with pytest.raises(OSError, match=r"absent\.bvh"):
        sinew.retarget("absent.bvh", "adult")
    Path("é.bvh").write_text("HIERARCHY\nROOT")
    with pytest.raises(sinew.BadFileError, match=r"é\.bvh"):
        sinew.load_take("é.bvh")
    with pytest.raises(sinew.BadArgumentError, match="foot"):
        sinew.audit(sinew.Script([sinew.Span("left_foot", "grip", 0, 1)]), TAKE)
    with pytest.raises(sinew.BadArgumentError, match="share one space"):
        sinew.retarget(TAKE, "adult", partner=sinew.Partner(TAKE, "child"), recentre=True)


def test_a_failed_save_changes_nothing():
    result = sinew.retarget("dance.fbx", "knight.glb")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for path, words in ("dance.fbx", "also an input"), ("out.txt", "must end in"), ("no/out.glb", "out.glb"):
        with pytest.raises(sinew.SinewError, match=words):
            result.save(path)
    with pytest.raises(sinew.CancelledError):
        result.save("knight.glb", progress=lambda task, share: False)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_warnings_go_to_logging(caplog):
    sinew.find_contacts(sinew.load_take(TAKE, floor=-50), scene=SCENE)
    assert [(each.name, each.levelname) for each in caplog.records if "nothing bears" in each.message] == [
        ("sinew", "WARNING")
    ]


def test_progress_hears_each_task_and_can_raise():
    heard = []
    sinew.retarget("dance.fbx", "adult", progress=lambda task, share: heard.append(task))
    assert [task for task, _ in itertools.groupby(heard)] == ["load", "measure", "extract", "solve", "gates"]
    with pytest.raises(ZeroDivisionError):
        sinew.retarget("dance.fbx", "adult", progress=lambda task, share: task != "solve" or 1 / 0)


def test_ctrl_c_stops_a_solve_that_has_no_callback():
    take, before = sinew.load_take(TAKE).trim(rate_hz=1000), signal.default_int_handler
    signal.signal(signal.SIGINT, before)  # a shell starts its background jobs with it ignored

    def interrupt():
        while signal.getsignal(signal.SIGINT) is before:
            time.sleep(0.001)
        time.sleep(0.02)
        signal.raise_signal(signal.SIGINT) if os.name == "nt" else os.kill(os.getpid(), signal.SIGINT)

    body = sinew.load_rig("stocky")
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        sinew.retarget(take, body, scene=[])
    assert isinstance(caught.value.__context__, sinew.CancelledError)
    assert signal.getsignal(signal.SIGINT) is before


@pytest.mark.skipif(os.name == "nt", reason="it needs a named pipe")
def test_another_thread_runs_during_a_call():
    """The library waits on a pipe that only a second thread fills, so holding the GIL would hang."""
    os.mkfifo("pipe.bvh")
    code = f"""import sinew, threading, shutil
threading.Timer(0.2, lambda: shutil.copyfileobj(open({TAKE!r}, 'rb'), open('pipe.bvh', 'wb'))).start()
assert sinew.load_take('pipe.bvh').frame_count > 100"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def make_things():
    take = sinew.load_take("dance.fbx").trim(0, 1)
    result = sinew.retarget(take, sinew.load_rig("knight.glb"))
    world = sinew.World()
    ragdoll = world.add_ragdoll(result.clip.rig, mode="powered", clip=result.clip)
    return [result, world, ragdoll, world.snapshot()]


def test_any_order_of_deletion_is_safe_and_frees_everything():
    uses = [lambda it: it.to_bytes("glb"), lambda it: it.tick(3), lambda it: it.pose().joint_poses(), repr]
    gc.collect()
    live = len(weakref.finalize._registry)
    for order in itertools.permutations(range(4)):
        things = dict(enumerate(make_things()))
        for dead in order:
            del things[dead]
            for index in things:
                uses[index](things[index])
    cycle = make_things()
    cycle.append(cycle)
    del cycle
    gc.collect()
    assert len(weakref.finalize._registry) <= live


def test_a_notebook_gets_the_replay_with_names_as_text():
    take = sinew.load_take("dance.fbx").trim(0, 1)
    take.name = '"><b>dance'
    result = sinew.retarget(take, "adult")
    page = result._repr_html_()
    assert page.count("<") == 2
    assert html.unescape(page.split('srcdoc="')[1].split('"')[0]) == result.report()
    assert "rotation copy" in page
    assert "<b>dance" not in result.report()


def test_a_retarget_of_files_does_not_import_numpy():
    code = "import sinew, sys; sinew.retarget('dance.fbx', 'adult').save('a.glb'); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_command_passes_on_its_exit_status():
    assert subprocess.run(["sinew", "inspect", "absent.bvh"], capture_output=True).returncode == 2
