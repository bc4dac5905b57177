import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from derivations.teach.course import Course

TEACH = [sys.executable, "-P", "-c", "from derivations.cli import main; main()", "teach"]


@pytest.fixture(scope="session")
def course():
    return Course()


@pytest.fixture(scope="session")
def serving():
    """`with serving(*arguments) as address` runs `derive teach` on a free port of loopback."""

    @contextmanager
    def serving(*arguments, cwd=None):
        command = [*TEACH, "--no-browser", "--port", "0", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
            try:
                yield process.stdout.readline().split()[-1]
            finally:
                process.send_signal(signal.SIGINT)
                assert process.wait(30) == 0

    return serving


@pytest.fixture(scope="session")
def site(serving):
    with serving() as address:
        yield address.rstrip("/")
