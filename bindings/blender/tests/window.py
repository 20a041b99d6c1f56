"""Uses the panel and the timeline in a real window, with simulated clicks, and takes the guide's screenshots.

packaging/blender/package runs it under Xvfb. Its argument is the folder of the frame buffer, and of the pictures.
"""

import os
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler

import sinew

sys.path.insert(0, str(Path(__file__).parent))
import scenery
from bl_ext.user_default.sinew import timeline

FOLDER = Path(sys.argv[-1])
SIDEBAR = np.s_[82:665, 975:]


def window():
    return bpy.context.window_manager.windows[0]


def region(area_type, region_type="WINDOW"):
    area = next(each for each in window().screen.areas if each.type == area_type)
    return dict(window=window(), area=area, region=next(each for each in area.regions if each.type == region_type))


def send(kind, value, x, y):
    window().event_simulate(kind, value, x=int(x), y=int(y))
    yield


def drag(x, y, to_x):
    for step in (
        ("MOUSEMOVE", "NOTHING", x),
        ("LEFTMOUSE", "PRESS", x),
        ("MOUSEMOVE", "NOTHING", to_x),
        ("LEFTMOUSE", "RELEASE", to_x),
    ):
        yield from send(*step, y)


def screenshot(name, part=np.s_[:, :]):
    """From Xvfb's own frame buffer, since Blender's screenshots are black there."""
    for area in window().screen.areas:
        area.tag_redraw()
    yield
    yield
    width, height = window().width, window().height
    screen = np.fromfile(FOLDER / "Xvfb_screen0", np.uint8)[-4 * width * height :].reshape(height, width, 4)
    pixels = screen[part][::-1, :, [2, 1, 0, 3]] / 255
    pixels[..., 3] = 1
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    image.save(filepath=str(FOLDER / f"{name}.png"))


def run_operator(operator):
    with bpy.context.temp_override(**region("VIEW_3D", "UI")):
        assert operator("INVOKE_DEFAULT", True) == {"RUNNING_MODAL"}
    while window().modal_operators:
        yield


def arrange():
    """A viewport with its sidebar, over a timeline."""
    yield from send("ESC", "PRESS", 300, 500)
    for kind in "PROPERTIES", "OUTLINER":
        with bpy.context.temp_override(**region(kind)):
            bpy.ops.screen.area_close()
        yield
    view, area = region("VIEW_3D")["area"], region("DOPESHEET_EDITOR")["area"]
    edge = area.y + area.height + 1
    for step in (
        ("MOUSEMOVE", "NOTHING", edge),
        ("LEFTMOUSE", "PRESS", edge),
        ("MOUSEMOVE", "NOTHING", edge + 90),
        ("LEFTMOUSE", "RELEASE", edge + 90),
    ):
        yield from send(*step[:2], 500, step[2])
    view.spaces[0].show_region_ui, view.spaces[0].show_region_toolbar = True, False
    view.spaces[0].overlay.show_bones = view.spaces[0].overlay.show_relationship_lines = False
    yield
    yield
    sidebar = region("VIEW_3D", "UI")["region"]
    sidebar.active_panel_category = "Sinew"
    yield from drag(sidebar.x + 7, sidebar.y + sidebar.height - 100, sidebar.x - 130)
    camera = view.spaces[0].region_3d
    camera.view_location, camera.view_distance = (-0.5, 0.1, 0.9), 3.8
    camera.view_rotation = Euler((1.4, 0, 2.6)).to_quaternion()


def steps():
    bpy.data.batch_remove(list(bpy.data.objects))
    yield from arrange()
    scene = bpy.context.scene
    with bpy.context.temp_override(**region("VIEW_3D")):
        pole = scenery.pole_routine()
        bpy.context.scene.render.fps = 20
        sinew.load_take(scenery.FOLDER / "synthetic_pole.bvh").save(scenery.FOLDER / "pole_routine.fbx")
        source, target = scenery.import_file(scenery.FOLDER / "pole_routine.fbx"), scenery.mannequin("lanky")
        source.name, source.animation_data.action.name = "dancer", "pole routine"
        x, y, z = pole["position"]
        scenery.add_prop(
            bpy.ops.mesh.primitive_cylinder_add, radius=pole["radius"], depth=pole["height"], location=(x, -z, y)
        )
        bpy.ops.object.armature_add(location=(0, 0, -9))
        bpy.context.object.name = "lamp rig"
    scene.sinew.source, scene.sinew.target = source, bpy.context.view_layer.objects.active
    yield from run_operator(bpy.ops.sinew.retarget)
    yield from screenshot("refusal", SIDEBAR)

    scene.sinew.target = target
    job = run_operator(bpy.ops.sinew.retarget)
    next(job)
    yield from send("ESC", "PRESS", 300, 500)
    yield from job
    assert (len(bpy.data.scenes), [each for each in bpy.data.actions if each.sinew.source_action]) == (1, [])
    job = run_operator(bpy.ops.sinew.retarget)
    next(job)
    yield from screenshot("progress", SIDEBAR)
    yield from job
    result = target.animation_data.action.sinew
    assert result.spans and not result.misses

    scene.frame_end = 280
    editor = region("DOPESHEET_EDITOR")
    with bpy.context.temp_override(**editor):
        bpy.ops.action.view_all()
    yield
    yield
    index = next(i for i, span in enumerate(result.spans) if span.type == "plant" and 100 < span.start < span.end - 10)
    span = result.spans[index]
    for part, shift in (0.5, (3, 3)), (1, (0, 14)):
        with bpy.context.temp_override(**editor):
            bar = next(each for each in timeline.lay_out(bpy.context, result)[1] if each.index == index)
        before, per_frame = (span.start, span.end), (bar.right - bar.left) / (span.end - span.start)
        x = editor["region"].x + bar.left + part * (bar.right - bar.left)
        yield from drag(x, editor["region"].y + bar.bottom + 5, x + shift[1] * per_frame)
        assert abs(span.start - before[0] - shift[0]) < 1.1 and abs(span.end - before[1] - shift[1]) < 1.1, (
            before,
            span.start,
            span.end,
        )
    assert result.is_edited and result.span_index == index
    yield from run_operator(bpy.ops.sinew.solve_again)
    result = target.animation_data.action.sinew
    assert result.misses
    sidebar = region("VIEW_3D", "UI")["region"]
    yield
    yield from drag(sidebar.x + 60, sidebar.y + sidebar.height - 640, sidebar.x + 60)
    assert scene.frame_current == result.misses[0].frame != 1
    yield from screenshot("contacts")
    yield from drag(sidebar.x + 80, sidebar.y + sidebar.height - 230, sidebar.x + 80)
    yield from screenshot("bones", SIDEBAR)


def tick(remaining=steps()):  # noqa: B008
    try:
        next(remaining)
    except StopIteration:
        print("The window's test passes.", flush=True)
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    return 0.3


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(tick, first_interval=1)
