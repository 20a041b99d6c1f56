#!/usr/bin/python3
"""Films three of the sandbox's scenarios side by side, for the README. It needs Pillow.

Usage: film.py BUILD_FOLDER OUT.gif
"""
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

# Each with the second at which it starts.
SCENARIOS = {"course-table": 0.4, "course-ledge": 0.6, "course-bar": 0.5}
WIDTH, HEIGHT, FRAME_COUNT, FRAME_S = 280, 280, 48, 0.1


def draw(sandbox: Path, scenario: str, time_s: float, scratch: Path) -> Image.Image:
    subprocess.run([sandbox, scenario, "--at", f"{time_s:.2f}", "--size", f"{WIDTH}x{HEIGHT}", "--screenshot", scratch],
                   check=True, capture_output=True)
    return Image.open(scratch).convert("RGB")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sandbox = Path(sys.argv[1], "sinew-sandbox")
    frames = [Image.new("RGB", (WIDTH * len(SCENARIOS), HEIGHT)) for _ in range(FRAME_COUNT)]
    with tempfile.TemporaryDirectory() as folder:
        for index, frame in enumerate(frames):
            for column, (scenario, start_s) in enumerate(SCENARIOS.items()):
                view = draw(sandbox, scenario, start_s + index * FRAME_S, Path(folder, "view.png"))
                frame.paste(view, (column * WIDTH, 0))
    palette = frames[FRAME_COUNT // 2].quantize(96)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(sys.argv[2], save_all=True, append_images=rest, duration=round(1000 * FRAME_S), loop=0)


if __name__ == "__main__":
    main()
