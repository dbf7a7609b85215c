#!/usr/bin/env bash
# Draws the README's pictures. Run scripts/demo.sh or scripts/test.sh first.
source "$(dirname "$0")/setup.sh"

require_packages graphviz
irtool graph samples/resnet.py -o docs/pictures/resnet.png
irtool graph samples/model.py --rewrite -o docs/pictures/rewrite.png
