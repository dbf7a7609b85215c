#!/usr/bin/env bash
# Draws the README's pictures. Run scripts/build.sh first, for transformers.
source "$(dirname "$0")/setup.sh"

require_packages graphviz
llama=$(mktemp -d)
trap 'rm -r "$llama"' EXIT
echo '{"architectures": ["LlamaForCausalLM"], "model_type": "llama"}' >"$llama/config.json"
irtool graph "$llama" --shape input_ids=BxT:int64 -o docs/pictures/llama.png
irtool graph samples/model.py --rewrite -o docs/pictures/rewrite.png
