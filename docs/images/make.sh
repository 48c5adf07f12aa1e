#!/usr/bin/env bash
# Draws the pictures in this folder again. Run it after a change to the chip model or to the timeline.
set -euo pipefail
images=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Eight tiles on one core, with enough Adds that computing a tile takes about as long as loading it.
for buffers in 1 2; do
    ascendsim run add -p n=131072 -p tile=16384 -p adds=5 -p buffers=$buffers --block-dim 1 --out $buffers
done
ascendsim compare 1 2 --labels "One buffer" "Two buffers" --out .
cp comparison.png "$images/double-buffering.png"

ascendsim run add -p n=16777216 -p tile=8192 -p adds=8 --out many
cp many/timeline.png "$images/timeline.png"
