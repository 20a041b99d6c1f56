"""Runs in Blender, with the extension installed. TESTS in the environment is a pattern of names."""

import os
import sys
import unittest
from pathlib import Path

loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{os.environ.get('TESTS', '')}*"]
outcome = unittest.TextTestRunner(verbosity=2, stream=sys.stdout).run(loader.discover(str(Path(__file__).parent)))
sys.exit(not outcome.wasSuccessful() or not outcome.testsRun)
