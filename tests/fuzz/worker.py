"""One Python target under Atheris: `worker.py TARGET FINDINGS SCRATCH [libFuzzer's arguments]`.

It keeps the shortest input for each kind of fault and goes on, so that one hides no other.
"""

import resource
import shutil
import signal
import sys
import traceback
import warnings
from pathlib import Path

import atheris

sys.path[:1] = [str(Path(__file__).parents[1] / name) for name in ("", "helpers")]
with atheris.instrument_imports(include=["limbwise"]):
    import limbwise as lw
    from fuzz.targets import TARGETS, seeds_of

PATIENCE, MEMORY = 5, 1 << 30  # seconds of processor time, bytes


class Slow(BaseException):
    """No reader may take it for damage."""


def _interrupt(*_):
    raise Slow


def _keep(findings, error, data):
    frames = traceback.extract_tb(error.__traceback__)
    place = next((f for f in reversed(frames) if "limbwise" in Path(f.filename).parts), frames[-1])
    path = findings / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        path.with_suffix(".txt").write_text(
            ascii("".join(traceback.format_exception(error)))[1:-1].replace("\\n", "\n")
        )


def _attempt(read, folder, data):
    folder.mkdir()
    try:
        read(folder, data)
    except lw.InputError:
        pass
    finally:
        shutil.rmtree(folder)


def main(name, findings, scratch, *arguments):
    read, findings = TARGETS[name].read, Path(findings)
    folder = Path(scratch) / "input"

    def fuzz(data):
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            _attempt(read, folder, data)
        except (Exception, Slow) as error:
            _keep(findings, error, data)

    lw.set_threads(1)
    for seed in seeds_of(name, folder.parent):  # Lazy imports are slow, and no fault.
        _attempt(read, folder, seed)
    warnings.simplefilter("error")
    signal.signal(signal.SIGPROF, _interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (4 * MEMORY, 4 * MEMORY))
    atheris.Setup([sys.argv[0], f"-rss_limit_mb={MEMORY >> 20}", *arguments], fuzz)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
