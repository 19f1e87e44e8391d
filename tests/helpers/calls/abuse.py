"""Makes each valid call with one argument at a time replaced, and lists what kills the process.

The tests try a seeded few. For all: cd tests && python -m calls.abuse [--only NAME] [--seed N]
"""

import argparse
import contextlib
import copy
import dataclasses
import faulthandler
import mmap
import os
import pickle
import re
import resource
import signal
import sys
import tempfile
import traceback
import warnings
import zlib
from pathlib import Path

import numpy as np

import limbwise as lw
from calls import hostile
from calls.call import Call, Fresh
from calls.core import core_calls, core_members
from calls.public import public_calls

#: Seconds of work after which a call is interrupted; after as many again, it has hung.
PATIENCE = 20
MOST_MEMORY = 8 << 30
RACES = 4


def class_calls():
    """Each member of each class of the extension, on an object that is not one."""

    def reach(member, target):
        return getattr(member, "fget", member)(target)

    for kind in filter(lambda member: isinstance(member, type), core_members()):
        blank = Fresh(lambda kind=kind: kind.__new__(kind))
        for name, member in vars(kind).items():
            if callable(member) or isinstance(member, property):
                label = f"_core:{kind.__name__}.{name}"
                yield Call(label, lambda target, m=member: reach(m, target), (blank,), {})


def examine(result):
    """An object that a call accepted hostile values for must stay harmless."""
    properties = [name for name, it in vars(type(result)).items() if isinstance(it, property)]
    uses = [repr, copy.copy, lambda it: pickle.dumps(it, 0)]
    for use in [*uses, *(lambda it, name=name: getattr(it, name) for name in properties)]:
        with contextlib.suppress(Exception):
            if type(result).__module__.startswith("limbwise"):
                use(result)


def generator(call, seed):
    return np.random.default_rng([seed, zlib.crc32(call.name.encode())])


def trials_of(call, seed, most):
    rng, given = generator(call, seed), call.given().items()
    trials = [
        (call, key, *variant) for key, value in given for variant in hostile.variants(value, rng)
    ]
    return [(call, None, "", None)] + [trials[i] for i in rng.permutation(len(trials))[:most]]


def arrays_in(value):
    if isinstance(value, list | tuple):
        return [array for item in value for array in arrays_in(item)]
    return [value] if isinstance(value, np.ndarray) and value.size else []


def races_of(call, seed, most):
    """Trials in which a thread keeps spoiling and mending one of the call's arrays."""

    def racing(key, place, number):
        def run(*arguments, **keywords):
            given = dict(enumerate(arguments)) | keywords
            given[key] = hostile.with_own_arrays(given[key])
            with hostile.flickering(arrays_in(given[key])[place], number):
                for _ in range(RACES):
                    with contextlib.suppress(Exception):
                        call(given)

        return dataclasses.replace(call, function=run), key, f"array {place} to {number}", None

    trials = [
        racing(key, place, number)
        for key, value in call.given().items()
        for place in range(len(arrays_in(value)))
        for number in (np.nan, -np.inf, 1e9, -1, 0)
    ]
    return [trials[i] for i in generator(call, seed).permutation(len(trials))[:most]]


def interrupt(*_):
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    raise TimeoutError


def attempt(call, key, make):
    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE, PATIENCE)
    with contextlib.suppress(Exception):
        try:
            examine(call(call.given() | ({key: make()} if make else {})))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    lw.set_threads(1)


def deaths(trials):
    """Runs the trials in a child, and after each death in a new one."""
    place = np.frombuffer(mmap.mmap(-1, 8), np.int64)
    while place[0] < len(trials):
        if (child := os.fork()) == 0:
            try:
                for call, key, _, make in trials[place[0] :]:
                    attempt(call, key, make)
                    place[0] += 1
            except BaseException:
                traceback.print_exc()
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if place[0] < len(trials):
            call, key, label, _ = trials[place[0]]
            yield f"{call.name}, argument {key} {label}: exit status {status}"
            place[0] += 1


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", default="", help="a pattern for the calls' names")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most", type=int, help="trials for each call")
    parser.add_argument("--racing", action="store_true", help="change arrays during the calls")
    parser.add_argument("--detector", action="store_true", help="its models are at hand")
    args = parser.parse_args()
    if "LIMBWISE_SANITIZED_CORE" not in os.environ:  # A sanitizer reserves terabytes.
        faulthandler.enable()
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    warnings.simplefilter("ignore")
    sys.setswitchinterval(1e-4)
    lw.set_threads(1)
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        calls, make_trials = core_calls(), races_of if args.racing else trials_of
        if not args.racing:
            calls += [*class_calls(), *public_calls(Path(folder), args.detector)]
        chosen = [call for call in calls if re.search(args.only, call.name)]
        trials = [trial for call in chosen for trial in make_trials(call, args.seed, args.most)]
        with contextlib.chdir(folder):
            for death in deaths(trials):
                print(death, flush=True)
                failed = True
    print(f"{len(trials)} trials")
    sys.exit(failed)


if __name__ == "__main__":
    main()
