"""C++ files as people save them, and what happens without the helper, the headers or the cache."""

import os
import shutil
import subprocess
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import cpp
from support.program import FIXED, NETWORK, PROGRAM, run

HELPER = PROGRAM.with_name("irtool-clang")


def test_only_the_edited_bytes_change():
    def saved(text):
        commented = "// 张量 x.data<int>()\n" + text.replace(" {", " {\t/* 第一 */")
        return {
            "plain.cpp": text.encode(),
            "with space/名字.cc": b"\xef\xbb\xbf" + commented.replace("\n", "\r\n").encode(),
            "gbk.cxx": commented.rstrip().encode("gbk"),
        }

    more = "int half() { return %s(3, 2); }\n"
    new = cpp.NEW.replace(">\n", ">\n#include <ATen/ceil_div.h>\n", 1) + more % "at::ceil_div"
    cpp.write(saved(cpp.OLD + more % "THCCeilDiv"))
    subprocess.run(
        ["git", "apply"], input=run("rewrite", "--cpp", ".", timeout=600).raw, check=True
    )
    assert {path: Path(path).read_bytes() for path in saved(new)} == saved(new)


def test_one_bad_file_costs_only_itself():
    cpp.write(
        {
            "crash.cpp": "#pragma clang __debug crash\n" + cpp.OLD,
            "good.cpp": "int broken( {\n};\n" + cpp.OLD,
            "net.py": NETWORK,
            "wide.cpp": cpp.OLD.encode("utf-16"),
        }
    )
    report = cpp.rewrite("--cpp", ".", "absent.cu", status=2).json
    assert report["changed"] == ["good.cpp", "net.py"]
    errors = {each["path"]: each["message"] for each in report["errors"]}
    assert list(errors) == ["crash.cpp", "wide.cpp", "absent.cu"]
    assert "crashed" in errors["crash.cpp"]
    assert "UTF-16" in errors["wide.cpp"]


def test_folders_are_walked_for_cpp_only_on_request_and_never_into_torch():
    cpp.write({"a.cpp": cpp.OLD, "libtorch/ATen/ATen.h": "", "libtorch/c10/b.h": cpp.OLD})
    assert cpp.rewrite(".").json["files"] == 0
    assert cpp.rewrite("--cpp", ".").json["changed"] == ["a.cpp"]
    for header in ("libtorch/c10/b.h", "/usr/include/stdio.h"):
        assert "never edited" in run("check", header).err


def test_without_the_helper_or_the_headers_python_is_still_done():
    venv.create("bare")
    shutil.copy(PROGRAM, "bare/bin")
    command = ["bare/bin/irtool", "rewrite", "-w", "a.cpp", "b.cu", "net.py"]
    for words in ("libclang-19-dev", "pip install torch"):
        cpp.write({"a.cpp": cpp.OLD, "b.cu": cpp.OLD, "net.py": NETWORK})
        result = subprocess.run(command, env={"PATH": "bare/bin"}, capture_output=True, text=True)
        assert (result.returncode, result.stderr.count("error:")) == (2, 1)
        assert words in result.stderr
        assert (cpp.read("a.cpp"), cpp.read("net.py")) == (cpp.OLD, FIXED)
        shutil.copy(HELPER, "bare/bin")


def test_parallel_runs_share_one_cache_and_mend_it(tmp_path):
    """A few lines stand in for torch here, as the real headers take 15 s to precompile."""
    tensor = "#pragma once\nnamespace at { struct Tensor { template <class T> T* data(); }; }\n"
    cpp.write(
        {
            "torch/ATen/ATen.h": tensor,
            "compile_commands.json": f'[{{"directory": "{tmp_path}", "file": "a.cpp", '
            '"command": "c++ -Itorch a.cpp"}]',
            "a.cpp": cpp.OLD,
        }
    )

    def diffs(cache, runs=1):
        environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / cache)}
        with ThreadPoolExecutor(runs) as pool:
            results = list(
                pool.map(lambda _: run("rewrite", "a.cpp", env=environment), range(runs))
            )
        return ["data_ptr" in result.out for result in results]

    assert diffs("cache", runs=4) == [True] * 4
    (header,) = Path("cache/irtool").glob("*.pch")
    built = header.stat().st_ino
    assert diffs("cache") == [True]
    assert header.stat().st_ino == built

    size = header.stat().st_size
    os.truncate(header, size // 2)
    assert diffs("cache") == [True]
    assert header.stat().st_size > size // 2
    assert diffs("a.cpp/cannot be made") == [True]
    cpp.write(
        {
            "torch/ATen/ATen.h": tensor.replace("Tensor {", "Other {")
            + "namespace at { using Tensor = Other; }"
        }
    )
    assert diffs("cache") == [False]
