#!/usr/bin/env bash
# Resolves requirements.txt to exact versions for a Space. Run it when that file changes; needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."

# The Space builder adds these packages, so the pins must be compatible with them.
builder_requirements=$'gradio[oauth,mcp]\nspaces\nwebsockets'
# ZeroGPU chooses `spaces` and torch itself, so packages that only those two need stay unpinned.
unpinned='^(spaces|nvidia-.*|cuda-.*|triton|sympy|mpmath|networkx|setuptools)=='

pins=$(uv pip compile --quiet --no-header --no-annotate --only-binary torch \
    --python-version 3.12 --python-platform x86_64-manylinux_2_28 \
    requirements.txt - <<<"$builder_requirements")
grep -Ev "$unpinned" <<<"$pins" >s2s/hub/space-requirements.txt
