#!/bin/sh
# Test this project in a new environment. The argument says where pip finds micromouse:
# a wheel, a folder, or git+URL.
set -eu
micromouse=${1:?Say where pip finds micromouse, as in: ./ci.sh ../micromouse}
environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT
python3 -m venv "$environment"
"$environment/bin/pip" install --quiet --disable-pip-version-check "$micromouse"

cd "$(dirname "$0")"
"$environment/bin/pytest"              # in the simulator
"$environment/bin/pytest" --sim wire   # and through the board's real driver
