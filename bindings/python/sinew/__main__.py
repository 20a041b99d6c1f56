"""The `sinew` command, which is the native program itself."""

import os
import sys

from ._libraries import NATIVE


def main() -> None:
    """Runs the program with this process's arguments, and exits as it does."""
    import signal

    if sys.platform == "win32":
        import subprocess

        # Ctrl-C reaches the program too, which has files to clear away first.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([os.path.join(NATIVE, "bin", "sinew.exe"), *sys.argv[1:]]))
    else:
        # Python ignores these two, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        program = os.path.join(NATIVE, "bin", "sinew")
        os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
