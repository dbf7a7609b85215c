"""Each rule on the real headers. All the cases share one unit, and one run of the compiler."""

import re
import subprocess
import textwrap
from pathlib import Path

import pytest
from support import cpp
from support.program import run

# Both forms compile today, so their values are compared.
EQUAL = [
    ("x.type().is_cuda()", "x.is_cuda()"),
    ("p->type().is_sparse()", "p->is_sparse()"),
    ("maybe->type().layout()", "maybe->layout()"),
    ("x.type().scalarType()", "x.scalar_type()"),
    ("x.type().typeMeta()", "x.dtype()"),
    ("x.type().device_type()", "x.device().type()"),
    ("x.type().backend()", "x.options().backend()"),
    ("x.type().toString()", "x.toString()"),
    ("c10::str(x.type())", "c10::str(x.toString())"),
    ("x.type() == y.type()", "x.options().type_equal(y.options())"),
    ("all[0].type() != (*p).type()", "!all[0].options().type_equal((*p).options())"),
    ("true && x.t().type()!=y.type()", "true && !x.t().options().type_equal(y.options())"),
    (
        "at::zeros({2}, x.type()).toString()",
        "at::zeros({2}, x.options().device(x.device().type())).toString()",
    ),
    (
        "at::zeros({2}, x.type().options()).toString()",
        "at::zeros({2}, x.options().device(x.device().type())).toString()",
    ),
    (
        "at::zeros({2}, x.type().toScalarType(at::kInt)).toString()",
        "at::zeros({2}, x.options().dtype(at::kInt).device(x.device().type())).toString()",
    ),
    ("m.data<float>()[3]", "m.data_ptr<float>()[3]"),
    ("m. template data< float >()[3]", "m. template data_ptr< float >()[3]"),
    ("m.packed_accessor<float, 2>()[1][0]", "m.packed_accessor64<float, 2>()[1][0]"),
    (
        "m.packed_accessor<float, 2, at::DefaultPtrTraits, size_t>()[1][0]",
        "m.generic_packed_accessor<float, 2, at::DefaultPtrTraits, size_t>()[1][0]",
    ),
    ("at::IntList(x.sizes())[0]", "at::IntArrayRef(x.sizes())[0]"),
]
# The old form no longer compiles. The last column is what it meant.
REVIVED = [
    (
        "m.type().zeros({2, 3}).sizes().vec()",
        "m.new_zeros({2, 3}, m.options().device(m.device().type())).sizes().vec()",
        "Sizes({2, 3})",
    ),
    (
        "m.type().ones({4}).sum().item<float>()",
        "m.new_ones({4}, m.options().device(m.device().type())).sum().item<float>()",
        "4",
    ),
    (
        "m.type().tensor({5}).sizes().vec()",
        "m.new_empty({5}, m.options().device(m.device().type())).sizes().vec()",
        "Sizes({5})",
    ),
    (
        "m.type().tensor().numel()",
        "m.new_empty({0}, m.options().device(m.device().type())).numel()",
        "0",
    ),
    ("m.toType(d.type()).scalar_type()", "m.to(d.options()).scalar_type()", "at::kDouble"),
    ("m.sum().toCFloat()", "m.sum().item<float>()", "15"),
    ("m.toFloatData()[2]", "m.data_ptr<float>()[2]", "2"),
    ("THCCeilDiv(7, 2)", "at::ceil_div(7, 2)", "4"),
    ("THCRoundUp(7, 2)", "at::round_up(7, 2)", "8"),
    (
        'AT_DISPATCH_FLOATING_TYPES(d.type(), "f", [&] { return sizeof(scalar_t); })',
        'AT_DISPATCH_FLOATING_TYPES(d.scalar_type(), "f", [&] { return sizeof(scalar_t); })',
        "8u",
    ),
    (
        '[&] { auto t = d.type(); return AT_DISPATCH_ALL_TYPES(t, "f", [&] { return 1; }); }()',
        "[&] { auto t = d.scalar_type(); "
        'return AT_DISPATCH_ALL_TYPES(t, "f", [&] { return 1; }); }()',
        "1",
    ),
    # The next two have types only once their first fix is made.
    (
        "[&] { auto z = m.type().ones({1}); return *z.data<float>(); }()",
        "[&] { auto z = m.new_ones({1}, m.options().device(m.device().type())); "
        "return *z.data_ptr<float>(); }()",
        "1",
    ),
    (
        'AT_DISPATCH_ALL_TYPES_AND_HALF(h.type(), "f", [&] { return 1.0 * *h.data<scalar_t>(); })',
        "AT_DISPATCH_ALL_TYPES_AND(at::kHalf, h.scalar_type(), "
        '"f", [&] { return 1.0 * *h.data_ptr<scalar_t>(); })',
        "1",
    ),
    (
        'Raises([&] { AT_CHECK(m.dim() == 3, "not ", m.type()); })',
        'Raises([&] { TORCH_CHECK(m.dim() == 3, "not ", m.toString()); })',
        "true",
    ),
    ('Raises([] { AT_WARN("only", 1); })', 'Raises([] { TORCH_WARN("only", 1); })', "false"),
]
UNTOUCHED = [
    "x.device().type()",
    "own.type().is_cuda()",
    "own.data<float>()",
    "std::vector<int>().data()",
    '"x.type().is_cuda() AT_CHECK"',
    'R"(")x.data<float>() )"',
    "1'000 /* x.data<float>() */",
    "Own::IntList().size()",
]
PROGRAM = """\
#include <ATen/ATen.h>
#include <iostream>
struct Own {{
  using IntList = std::vector<int>;
  Own type() {{ return {{}}; }}
  bool is_cuda() {{ return false; }}
  template <typename T> T data() {{ return 0; }}
}} own;
using Sizes = std::vector<int64_t>;
bool Raises(std::function<void()> f) {{ try {{ f(); return 0; }} catch (...) {{ return 1; }} }}
void Expect(int line, bool holds) {{ std::cout << (holds ? 0 : line) << "\\n"; }}
void Compare(at::Tensor x, at::Tensor y, at::Tensor m, at::Tensor d, at::Tensor h) {{
  at::Tensor* p = &y;
  std::optional<at::Tensor> maybe = x;
  std::vector<at::Tensor> all{{x}};
{}
}}
int main() {{
  const at::Tensor m = at::arange(6.0).view({{2, 3}}), d = m.to(at::kDouble);
  for (const auto& x : {{m, d, m.to_sparse()}})
    for (const auto& y : {{m, d, m.to_sparse()}}) Compare(x, y, m, d, at::ones({{1}}, at::kHalf));
}}
"""


def program(column):
    lines = [f"auto a = {case[column]};\nauto b = {case[0]};  // irtool: ignore" for case in EQUAL]
    lines += [f"auto a = {case[column]};\nauto b = {case[2]};" for case in REVIVED]
    lines = [f"{{ {each}\nExpect(__LINE__, a == b); }}" for each in lines]
    return PROGRAM.format("\n".join([*lines, *(f"(void)({each});" for each in UNTOUCHED)]))


def test_each_fix_keeps_the_value():
    import torch

    cpp.write({"cases.cpp": program(0)})
    report = cpp.rewrite("cases.cpp")
    findings = report.json["findings"]
    assert ["toType" in each["message"] for each in findings if not each["applied"]] == [True]
    cpp.rewrite("cases.cpp", "--unsafe")
    expected = program(1).replace("<iostream>\n", "<iostream>\n#include <ATen/ceil_div.h>\n")
    assert cpp.read("cases.cpp") == expected
    assert "5 C++ names left alone" in report.err
    assert cpp.rewrite("cases.cpp").json["findings"] == []

    home = Path(torch.__file__).parent
    libraries = [f"-L{home}/lib", f"-Wl,-rpath,{home}/lib", "-ltorch_cpu", "-lc10"]
    subprocess.run(
        ["g++", "-std=c++20", "-w", f"-I{home}/include", "cases.cpp", "-o", "cases", *libraries],
        check=True,
    )
    failed_lines = subprocess.check_output(["./cases"], text=True).split()
    assert failed_lines == ["0"] * 9 * (len(EQUAL) + len(REVIVED))


def test_the_reference_shows_what_each_rule_does():
    rules = {}
    for name in ("remap-tensor-methods", "upgrade-apis"):
        for section in run("passes", name).out.split("### ")[1:]:
            if "\n\nC++. " in section:
                blocks = [textwrap.dedent(each) for each in re.findall(r"(?:    .*\n)+", section)]
                rules[section.split()[0]] = (
                    blocks[0],
                    blocks[-1],
                    re.search(r"e \((\w+)", section)[1],
                )

    def unit(column):
        bodies = [texts[column] for texts in rules.values()]
        functions = [
            text if text[0] == "#" else f"void f{i}(at::Tensor x, at::Tensor y) {{\n{text}}}\n"
            for i, text in enumerate(bodies)
        ]
        return cpp.ATEN + "#include <ATen/ceil_div.h>\n" + "".join(functions)

    cpp.write({"examples.cu": unit(0)})
    findings = cpp.rewrite("examples.cu").json["findings"]
    assert cpp.read("examples.cu") == unit(1)
    assert len(rules) == 11
    for name, (_, _, level) in rules.items():
        assert level == next(f["level"] for f in findings if f"{f['pass']}/{f['rule']}" == name)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "#include <ATen/cuda/CUDAContext.h>\n#include <THC/THC.h>\n"
            "#include <THC/THCDeviceUtils.cuh>  // warps\nint f() { THCudaCheck(g()); }\n",
            "#include <ATen/cuda/CUDAContext.h>\n#include <ATen/cuda/Exceptions.h>\n"
            "#include <ATen/cuda/DeviceUtils.cuh>  // warps\nint f() { AT_CUDA_CHECK(g()); }\n",
        ),
        (
            '#ifdef WITH_CUDA\n#include "THC/THC.h"\n#endif\n'
            "#ifdef WITH_CUDA\nint f() { THCudaCheck(g()); }\n#endif\n",
            "#ifdef WITH_CUDA\n#include <ATen/cuda/Exceptions.h>\n"
            '#include "ATen/cuda/CUDAContext.h"\n#endif\n'
            "#ifdef WITH_CUDA\nint f() { AT_CUDA_CHECK(g()); }\n#endif\n",
        ),
        (
            "// Blocks.\nint f() { return THCCeilDiv(3, 2); }",
            "// Blocks.\n#include <ATen/ceil_div.h>\nint f() { return at::ceil_div(3, 2); }",
        ),
    ],
)
def test_includes_follow_the_names(before, after):
    cpp.write({"a.cpp": before})
    cpp.rewrite("a.cpp")
    assert cpp.read("a.cpp") == after


def test_what_has_no_exact_replacement_is_only_reported():
    statements = {
        "const at::DeprecatedTypeProperties& kept = x.type();": "whichever is meant",
        "take(x.type());": "whichever is meant",
        "x.type().ID();": "whichever is meant",
        "auto t = x.type(); at::zeros({1}, t); t.is_cuda();": "used in several ways",
        "at::zeros({1}, (x.type()).toScalarType(at::kInt));": "whichever is meant",
        "auto u = x.type(), &v = u; at::zeros({1}, u);": "whichever is meant",
        "auto w = x.type(); at::zeros({1}, w); decltype(w)* z;": "several ways",
        "[x](auto go) { auto t = x.type(); go(t); at::zeros({1}, t); };": "several ways",
        "const at::Type* old;": "TensorOptions",
        "bool b = x.is_variable();": "every tensor is a variable",
        "THCudaMalloc(state, 4);": "raw_alloc",
        "THCState_getCurrentStream(state);": "getCurrentCUDAStream",
        "THFloatBlas_gemm('n');": "column-major",
    }
    head = cpp.ATEN + "void take(const at::DeprecatedTypeProperties&);\nvoid f(at::Tensor x) {\n"
    cpp.write({"a.cpp": head + "\n".join(statements) + "\n}\n"})
    report = cpp.rewrite("a.cpp", "--unsafe").json
    assert report["changed"] == []
    assert len(report["findings"]) == len(statements)
    for finding, words in zip(report["findings"], statements.values()):
        assert finding["fix"] is None
        assert words in cpp.notes_of(finding)


def test_options_choose_the_fixes():
    text = cpp.OLD + (
        "int f(at::Tensor x) {\n  AT_CHECK(x.type() ==\n"
        "    x.type());  /* irtool: ignore[remap-tensor-methods/type] */\n"
        "  return THCCeilDiv(3, 2) + x.type() /* why */ .is_cuda();\n}\n"
    )
    cpp.write({"a.cpp": text})
    report = cpp.rewrite("a.cpp", "--to", "torch=1.8", "--skip", "upgrade-apis/at-check")
    assert cpp.read("a.cpp") == text.replace(".data<", ".data_ptr<")
    half, held, commented = report.json["findings"][1:]
    assert (half["fix"], held["fix"], commented["fix"]) == (None, None, "unsafe")
    assert "needs torch 1.11" in cpp.notes_of(held)
    assert "needs torch 1.5" in report.err
    breaking = run("check", "a.cpp", "--level", "breaks", "--format", "json")
    assert breaking.status == 1
    assert [each["rule"] for each in breaking.json["findings"]] == ["at-check", "thc-macro"]
