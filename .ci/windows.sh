#!/usr/bin/env bash
# Install the wheel on a Windows Python under Wine, and test it there. This needs wine64 and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

away=$(mktemp -d)
export WINEPREFIX="$away/wine" WINEDEBUG=-all WINE=/usr/lib/wine/wine64
export WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe=d" # NumPy needs Microsoft's own C library
trap '/usr/lib/wine/wineserver --kill || true; rm -rf "$away"' EXIT
windows() { "$WINE" "$@" < /dev/null 2>&1 | cat; } # Wine wants pipes

# Wine 8 lacks functions that Python 3.12 and the newer Typers need.
micromamba create --yes --quiet --prefix "$away/python" --platform win-64 --channel conda-forge python=3.11
.venv/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$away" .
"$WINE" winecfg -v win10 > /dev/null 2>&1
"$WINE" reg add 'HKLM\Software\Wine\Ports' /v COM55 /d "$WINEPREFIX/port" > /dev/null 2>&1
timeout 120 /usr/lib/wine/wineserver --wait # it takes up the port at its next start
/usr/lib/wine/wineserver --persistent > /dev/null 2>&1
"$WINE" wineboot > /dev/null 2>&1
windows "$away/python/python.exe" -m venv "Z:$away/venv"
export WINDOWS_SCRIPTS="$away/venv/Scripts"
windows "$WINDOWS_SCRIPTS/python.exe" -m pip install --quiet --disable-pip-version-check --no-compile \
    "$(ls "$away"/*.whl)[pi]" "typer<0.20" hypothesis pytest-mock

# It also lacks one that pyserial looks up. That is called only for a USB port, and Wine has none.
cat > "$away/venv/Lib/site-packages/sitecustomize.py" << 'END'
import ctypes

look_up = ctypes.CDLL.__getattr__
ctypes.CDLL.__getattr__ = lambda dll, name: look_up(dll, name.replace("CM_MapCrToWin32Err", "CM_Get_Parent"))
END

.venv/bin/pytest -ra .ci/test_windows.py
