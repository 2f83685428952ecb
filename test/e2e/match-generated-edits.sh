#!/usr/bin/env bash
# Seeded random edits with known truth: most samples are placed, and nearly all of those rightly.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

profiles edits 101 102
