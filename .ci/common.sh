# Shared by the checks of packages and platforms. They need ccache, and an environment that has the
# build requirements: the one that `make test` makes, or the one that VENV names.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
venv=${VENV:-$root/.venv}
# Outside the checkout, so that nothing is imported from it by accident.
work=${XDG_CACHE_HOME:-$HOME/.cache}/limbwise-checks
mkdir -p "$work"

export PATH=$venv/bin:$PATH PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(nproc)} CCACHE_NOHASHDIR=1
site=$(python -c "import sysconfig; print(sysconfig.get_path('purelib'))")
# Headers at fixed paths let ccache serve every build after the first.
cached=(
  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
  -DEigen3_DIR="$site/cmeel.prefix/share/eigen3/cmake"
  -Dpybind11_DIR="$site/pybind11/share/cmake/pybind11"
  -DLIMBWISE_WERROR=ON
)

step() { printf '\n== %s\n' "$*"; }
