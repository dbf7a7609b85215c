"""Macros, templates, shared headers and branches: a site is edited only if all its uses agree."""

import json
from pathlib import Path

from support import cpp
from support.program import run

OWN = "struct Own { template <typename T> T* data(); };\n"
SHARED = cpp.ATEN + OWN + "#define FIRST(x) *x.data<float>()\n"


def user_of(kind):
    return f'#include "shared.h"\nfloat f({kind} x) {{ return FIRST(x); }}\n'


def test_each_candidate_gets_one_verdict():
    safe, withheld = ("safe", ""), (None, "also used with `Own`")
    lines = {
        "#define AGREED(x) x.data<float>()": safe,
        "#define MIXED(x) x.data<float>()": withheld,
        "#define UNUSED(x) x.data<float>()": ("unsafe", "uses this macro"),
        "#define SHAKY(x) x.data<float>()": ("unsafe", "does not compile"),
        "#define HIDDEN(x) x.data<float>()": ("unsafe", "`HIDDEN` is also used"),
        "#define DATA data": (None, "write the call out"),
        "template <class T> void agreed(T x) { x.template data<float>(); }": safe,
        "template <class T> void mixed(T x) { x.template data<float>(); }": withheld,
        "template <class T> void unused(T x) { x.template data<T>(); }": ("unsafe", "instantiates"),
        "template <class T> void shaky(T x) { x.template data<int>(); }": ("unsafe", "`shaky` is"),
        "template <class T> void known(at::Tensor x) { x.data<T>(); }": safe,
        "void f(at::Tensor x, Own own) {": None,
        "  AGREED(x); AGREED(x.t()); MIXED(x); MIXED(own); HIDDEN(x); x.DATA<float>();": None,
        "  SHAKY(x); SHAKY(undeclared()); shaky(x); shaky(undeclared());": None,
        "  agreed(x); agreed(x.t()); mixed(x); mixed(own);": None,
        "  [](auto t) { t.template data<float>(); }(x);": safe,
        "  undeclared(x.data<float>());": safe,
        "  undeclared().data<float>();": ("unsafe", "does not compile"),
        "  x.t().data<Undeclared>();": ("unsafe", "does not compile"),
        "  cudaMemcpy(x.data<float>(), cudaMemcpyDeviceToHost);": safe,
        "  { Own x; undeclared(x.data<float>(), UNDECLARED); }": ("unsafe", "does not compile"),
        "  auto held = x.type(); at::zeros({1}, held);": ("unsafe", "`held` is also used"),
        "#ifdef USE_OWN": None,
        "  using Either = Own;": None,
        "#else": None,
        "  using Either = at::Tensor;": None,
        "#endif  // USE_OWN": None,
        "  Either().data<float>();": withheld,
        "#ifdef WITH_CUDA": None,
        "  x.data<double>(); own.data<double>();": safe,
        "#endif": None,
        "#if 0": None,
        "  HIDDEN(own); held.is_cuda(); x.data<int>();": ("unsafe", "not compiled here"),
        "#elif TORCH_VERSION_MAJOR < 1": None,
        "  x.data<long>(); AT_CHECK(true);": None,
        "#endif  // 0": None,
        "}": None,
    }
    head = "#include <torch/torch.h>\n" + OWN
    cpp.write({"a.cpp": head + "\n".join(lines) + "\n"})
    findings = cpp.rewrite("a.cpp").json["findings"]
    expected = [(n, verdict) for n, verdict in enumerate(lines.values(), 3) if verdict]
    assert [(f["line"], f["fix"]) for f in findings] == [(n, fix) for n, (fix, _) in expected]
    for finding, (_, (_, words)) in zip(findings, expected):
        assert words in cpp.notes_of(finding)
    assert cpp.read("a.cpp").count("data_ptr") == list(lines.values()).count(safe)


def test_the_projects_own_names_are_left():
    text = cpp.ATEN + (
        "#ifndef AT_CHECK\n#define AT_CHECK TORCH_CHECK\n#endif\n"
        "#ifndef TORCH_WARN\n#define TORCH_WARN AT_WARN\n#endif\n"
        "int THCCeilDiv(int, int);\nusing IntList = int;\n"
        "IntList f() { AT_CHECK(true); return THCCeilDiv(1, 2); }\n"
    )
    other = "#include <opencv2/core.hpp>\nint f(cv::Mat m) { return m.type(); }\n"
    cpp.write({"a.cpp": text, "no_torch.cpp": other})
    assert cpp.rewrite("a.cpp", "no_torch.cpp", "--unsafe").json["findings"] == []


def test_a_shared_header_is_edited_once():
    cpp.write({"ext/include/shared.h": SHARED, "ext/src/a.cpp": user_of("at::Tensor")})
    cpp.write({"ext/src/b.cu": user_of("const at::Tensor&")})
    alone = cpp.rewrite("ext/src/a.cpp").json
    assert alone["changed"] == []
    assert "name this header too" in cpp.notes_of(alone["findings"][0])
    report = cpp.rewrite("--cpp", "ext").json
    assert (report["changed"], len(report["findings"])) == (["ext/include/shared.h"], 1)
    assert cpp.read("ext/include/shared.h") == SHARED.replace(".data<", ".data_ptr<")


def test_headers_that_were_not_named_are_reported_and_left_out_of_the_diff():
    headers = {f"{n}.h": cpp.OLD.replace("first", f"first{n}") for n in range(40)}
    cpp.write({**headers, "a.cpp": "".join(f'#include "{name}"\n' for name in headers) + cpp.OLD})
    result = run("rewrite", "a.cpp", timeout=600)
    assert (result.status, result.err.count("name this header too")) == (0, len(headers))
    assert result.out.startswith("--- a/a.cpp\n")
    assert result.out.endswith("+" + cpp.NEW.removeprefix(cpp.ATEN))


def test_a_unit_that_was_not_named_still_counts():
    cpp.write({"shared.h": SHARED, "a.cpp": user_of("at::Tensor"), "b.cpp": user_of("Own")})
    (finding,) = cpp.rewrite("shared.h", "a.cpp", "--unsafe").json["findings"]
    assert (finding["path"], finding["fix"]) == ("shared.h", None)
    assert cpp.read("shared.h") == SHARED


def test_flags_come_from_the_compilation_database():
    command = "nvcc -gencode arch=compute_80,code=sm_80 -I '../far away' -DT=at::Tensor -c ../a.cpp"
    entry = {"directory": str(Path("build").absolute()), "file": "../a.cpp", "command": command}
    cpp.write(
        {
            "far away/api.h": cpp.ATEN + "T make();\n",
            "a.cpp": '#include "api.h"\nfloat f() { return *make().data<float>(); }\n',
            "build/compile_commands.json": json.dumps([entry]),
        }
    )
    without = cpp.rewrite("a.cpp")
    assert "a.cpp:1:10: note: went on without `api.h`" in without.err
    assert without.json["changed"] == []
    assert cpp.rewrite("a.cpp", "-p", "build").json["changed"] == ["a.cpp"]
    assert "no compile_commands.json in" in cpp.rewrite("a.cpp", "-p", "nowhere", status=2).err
    cpp.write({"build/compile_commands.json": "[{"})
    assert "compile_commands.json" in cpp.rewrite("a.cpp", "-p", "build", status=2).err
