import subprocess
import sys

SCRIPT = """
import os, signal, sys
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator

generator = Generator(sys.argv[1], Hardware(threads=2))
generator.generate(["red cat"])
if child := os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
signal.alarm(30)
"""


def test_a_child_forked_after_two_threads_ran_can_exit(bases):
    assert subprocess.run([sys.executable, "-c", SCRIPT, bases["bart"]]).returncode == 0
