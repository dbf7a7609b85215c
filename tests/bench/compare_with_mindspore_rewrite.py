"""Times `create`, one edit and `get_network` beside `mindspore.rewrite`, and long runs of edits.

python tests/bench/compare_with_mindspore_rewrite.py [FAMILY...]
"""

import contextlib
import gc
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import irtool
import mindspore.rewrite
from mindspore import nn
from model_sets import mindcv


def insert_identity(api, tree, anchor):
    node = api.Node.create_call_cell(nn.Identity(), anchor.get_targets(), anchor.get_targets())
    return tree.insert(tree.after(anchor), node)


def edit_once(api, network):
    gc.collect()
    start = time.thread_time()
    tree = api.SymbolTree.create(network)
    insert_identity(api, tree, tree.get_inputs()[0])
    tree.get_network()
    return time.thread_time() - start


def insert_and_query(count):
    Path("chain.py").write_text(
        "from mindspore import nn\nclass Net(nn.Cell):\n  def construct(self, x):\n    return x\n"
    )
    sys.path.insert(0, os.getcwd())
    tree = irtool.SymbolTree.create(__import__("chain").Net())
    node = tree.get_inputs()[0]
    start = time.thread_time()
    for _ in range(count):
        node = insert_identity(irtool, tree, node)
        assert len(node.get_inputs()) == len(node.get_users()) == 1
    return time.thread_time() - start


def main():
    os.chdir(tempfile.mkdtemp())  # `mindspore.rewrite` writes into the working directory.
    for count in (1_000, 10_000):
        seconds = min(insert_and_query(count) for _ in range(3))
        print(f"{count} insert-and-query pairs: {seconds:.2f} s")
    rows = []
    for family, build in mindcv(sys.argv[1:]):
        with contextlib.suppress(Exception):
            network, _ = build()
            ours = edit_once(irtool, network)
            theirs = edit_once(mindspore.rewrite, network)
            rows.append((ours, theirs, theirs / ours))
            print(
                f"{family:24} {ours * 1000:7.1f} ms {theirs:7.2f} s {theirs / ours:7.0f}x",
                flush=True,
            )
    ours, theirs, ratio = map(statistics.median, zip(*rows))
    print(f"medians of {len(rows)}: {ours * 1000:.1f} ms, {theirs:.2f} s, {ratio:.0f}x")


if __name__ == "__main__":
    main()
