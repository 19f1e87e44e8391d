"""Checks what an sdist and the wheel built from it hold: contents.py SDIST WHEEL."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

LARGEST = 12e6  # bytes, for each package

sdist, wheel = map(Path, sys.argv[1:])
tracked = set(subprocess.check_output(["git", "ls-files"], text=True).splitlines())

with tarfile.open(sdist) as archive:
    sources = {name.partition("/")[2] for name in archive.getnames()}
assert sources == tracked | {"PKG-INFO"}, f"the sdist and git differ in {sources ^ tracked}"

with zipfile.ZipFile(wheel) as archive:
    names = {name for name in archive.namelist() if not name.endswith("/")}
    (extension,) = (name for name in names if name.endswith(".so"))
    assert b".symtab" not in archive.read(extension), "the extension is not stripped"
metadata = {name for name in names if ".dist-info/" in name}
assert {"LICENSE", "NOTICE"} <= {Path(name).name for name in metadata}
package = {name.removeprefix("python/") for name in tracked if name.startswith("python/")}
difference = (names - metadata - {extension}) ^ package
assert not difference, f"the wheel and python/ differ in {difference}"

for path in (sdist, wheel):
    print(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB")
    assert path.stat().st_size < LARGEST
