"""Another process that writes to a library, and prints each name once it is safely in.

Usage: library_writer.py LIBRARY PREFIX COUNT [FAULT]. FAULT is `kill=N`, to be killed at the Nth
wait for the disk; `stop=N`, to stop there until continued; or `limit=BYTES`, for any one file.
"""

import os
import resource
import signal
import sys
import zlib
from itertools import count

import limbwise as lw
from dances import dance
from scenes import clock


def motion_named(name):
    return dance(zlib.crc32(name.encode()), clock(4, 15))


def signal_at_sync(number, kind):
    sync, calls = os.fsync, count(1)

    def counted(descriptor):
        if next(calls) == number:
            os.kill(os.getpid(), kind)
        sync(descriptor)

    os.fsync = counted


def write(path, prefix, total, fault=""):
    kind, _, value = fault.partition("=")
    library = lw.Library(path)
    if kind == "limit":
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(value), int(value)))
    elif kind:
        signal_at_sync(int(value), {"kill": signal.SIGKILL, "stop": signal.SIGSTOP}[kind])
    for number in range(int(total)):
        name = f"{prefix}{number}"
        library.add(motion_named(name), name)
        print(name, flush=True)
        library.add(motion_named("shared"), "shared", replace=True)
        if number % 4 == 0:
            library.compact()


if __name__ == "__main__":
    write(*sys.argv[1:])
