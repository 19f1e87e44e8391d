"""Fuzzes every parser and loader, in turns, until each has had its processor time.

It needs Linux, Clang and Atheris. The folder keeps each target's inputs, findings and totals, so a
second run goes on where the first stopped.
"""

import argparse
import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

sys.path.extend(str(Path(__file__).parents[1] / name) for name in ("", "helpers"))
from fuzz.seeds import CSV_WORDS, WORDS
from fuzz.targets import TARGETS, seeds_of

HERE = Path(__file__).parent


def totals(folder):
    path = folder / "totals.json"
    return json.loads(path.read_text()) if path.exists() else {"seconds": 0, "runs": 0}


def findings(folder):
    return sorted(path for path in folder.glob("findings/*") if path.suffix != ".txt")


def prepare(name, folder, scratch):
    """Writes the seeds and a dictionary, and returns the longest input worth trying."""
    for part in ("corpus", "findings"):
        (folder / part).mkdir(exist_ok=True)
    seeds = seeds_of(name, scratch)
    words = {word.encode() for word in WORDS + CSV_WORDS * (name == "csv")}
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
        words.update(re.findall(rb"[A-Za-z_:]{4,40}", seed)[:200])
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in sorted(words))
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    return max(map(len, seeds)) + 500


def program(name, folder, scratch):
    if TARGETS[name].read:
        return [sys.executable, HERE / "worker.py", name, folder / "findings", scratch]
    build = folder.parent / "native"
    if not (build / "build.ninja").exists():
        eigen = f"-DCMAKE_PREFIX_PATH={sysconfig.get_path('purelib')}"
        options = ["-GNinja", "-DCMAKE_CXX_COMPILER=clang++", eigen]
        subprocess.run(["cmake", "-S", HERE, "-B", build, *options], check=True)
    subprocess.run(["flock", build, "ninja", "--quiet", "-C", build, f"fuzz_{name}"], check=True)
    return [build / f"fuzz_{name}"]


def run_for(command, log, seconds):
    """Stops it after so much processor time, and returns how much it had."""
    process = subprocess.Popen(command, stdout=log, stderr=log)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        used = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        if used > seconds:  # If it is stuck, aborting makes libFuzzer keep the input.
            os.kill(process.pid, signal.SIGUSR1 if used < seconds + 30 else signal.SIGABRT)
        time.sleep(0.5)
    return ended[2].ru_utime + ended[2].ru_stime


def take_turn(name, folder, scratch, seconds):
    longest = prepare(name, folder, scratch)
    # Patience is measured in processor time, so libFuzzer's own clocks are set out of reach.
    options = [f"-max_len={longest}", f"-dict={folder / 'words'}", "-timeout=9999"]
    options += [f"-artifact_prefix={folder / 'findings'}/", "-report_slow_units=100000"]
    options += ["-print_final_stats=1", "-len_control=0", folder / "corpus"]
    with (folder / "log").open("w") as log:
        used = run_for([*program(name, folder, scratch), *options], log, seconds)
    output, before = (folder / "log").read_text(errors="replace"), totals(folder)
    if not (runs := re.search(r"number_of_executed_units: (\d+)", output)):
        sys.exit(f"{name} did not run; see {folder / 'log'}")
    if crash := re.search(r"Test unit written to (.*)", output):
        Path(f"{crash[1]}.txt").write_text(output[-8000:])
    after = {"seconds": before["seconds"] + used, "runs": before["runs"] + int(runs[1])}
    (folder / "totals.json").write_text(json.dumps(after))
    return not crash


def fuzz(folders, seconds, turn):
    """The target that has had least goes next. Several of these may run at once."""
    waiting = dict(folders)
    while waiting := {n: f for n, f in waiting.items() if totals(f)["seconds"] < seconds}:
        for name, folder in sorted(waiting.items(), key=lambda item: totals(item[1])["seconds"]):
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / "lock").open("w") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                # Each input is written to a file, and a disk would take most of the time.
                with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
                    left = seconds - totals(folder)["seconds"]
                    if not take_turn(name, folder, Path(scratch), min(turn, max(left, 10))):
                        del waiting[name]
                break
        else:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"some of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=600, help="each in all; 0 only reports")
    parser.add_argument("--turn", type=float, default=100, help="seconds at a time")
    parser.add_argument("--folder", type=Path, default=HERE.parents[1] / "build" / "fuzz")
    args = parser.parse_args()
    if unknown := set(args.targets) - set(TARGETS):
        parser.error(f"no target {min(unknown)}")
    folders = {name: args.folder / name for name in args.targets or TARGETS}
    fuzz(folders, args.seconds, args.turn)
    for name, folder in folders.items():
        print("{:14}{seconds:6.0f} s{runs:13,} runs".format(name, **totals(folder)), end="  ")
        print(*(path.name[:40] for path in findings(folder)))
    return any(map(findings, folders.values()))


if __name__ == "__main__":
    sys.exit(main())
