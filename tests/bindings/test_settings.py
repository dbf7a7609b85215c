"""The releases that a project declares, and `[tool.irtool]`."""

from pathlib import Path

import irtool
import pytest
from support.program import FIXED, NETWORK, run, write_files

SOLVE = "import torch\n\n\ndef f(a):\n    return torch.symeig(a, eigenvectors=True)\n"
PRETRAINED = "import torchvision\n\nnet = torchvision.models.resnet18(pretrained=False)\n"
OLD = {
    "pinned": {"requirements.txt": "numpy\nmindspore==2.0.0\n"},
    "another name": {"requirements-gpu.txt": "MindSpore_GPU >= 1.10 , <3 # 注释\r\n"},
    "extras and a marker": {"dev-requirements.in": "mindspore[a,b]~=2.0.0; os_name == 'posix'"},
    "hashes": {"requirements.txt": "mindspore==2.0.0rc1 \\\n    --hash=sha256:00\n"},
    "a wheel": {"requirements.txt": "https://a.invalid/x/mindspore-2.0.0-cp39-cp39-any.whl\n"},
    "only an upper bound": {"requirements.txt": "mindspore<2.1\n"},
    "UTF-16": {"requirements.txt": "mindspore==2.0.0\r\n".encode("utf-16")},
    "included": {"requirements.txt": "-r deps/a b.txt\n", "deps/a b.txt": "mindspore==2.0"},
    "constrained": {"requirements.txt": "-c pins.txt\nmindspore\n", "pins.txt": "mindspore==2.0"},
    "a folder": {"requirements/runtime.txt": "mindspore>2.0"},
    "the oldest of two": {
        "requirements.txt": "mindspore==2.10",
        "requirements-ci.txt": "mindspore==2.0",
    },
    "pyproject": {"pyproject.toml": "\ufeff[project]\ndependencies = [\n 'mindspore (>=2.0)',\n]"},
    "optional": {"pyproject.toml": "[project.optional-dependencies]\nms = ['mindspore>=2.0']"},
    "dynamic": {
        "pyproject.toml": "[tool.setuptools.dynamic]\ndependencies = { file = ['deps.txt'] }",
        "deps.txt": "mindspore==2.0",
    },
    "Poetry": {"pyproject.toml": "[tool.poetry.dependencies]\nmindspore = '^2.0'"},
    "Poetry's table": {
        "pyproject.toml": "[tool.poetry.dependencies]\nmindspore = {version = '2.0.*'}"
    },
    "Pipfile": {"Pipfile": '[packages]\nmindspore = "==2.0.0"'},
    "setup.cfg": {"setup.cfg": "[options]\ninstall_requires =\n\tsix\n\tmindspore>=2.0\n"},
    "setup.py": {"setup.py": "NEEDS = ['six', 'mindspore >= 2.0']\nsetup(install_requires=NEEDS)"},
    "setup.py's own list": {
        "setup.py": "setup(install_requires=read('a.txt'))",
        "a.txt": "mindspore==2.0",
    },
    "setup.py's list in a folder": {
        "setup.py": "setup(install_requires=read(os.path.join(HERE, 'deps', 'a.txt')))",
        "deps/a.txt": "mindspore==2.0",
    },
    "capitals": {"Requirements.txt": "mindspore==2.0"},
    "conda by another name": {"my_conda.yml": "dependencies:\n  - mindspore=2.0.0\n"},
    "a bound that is computed": {"setup.py": "setup(install_requires=[f'mindspore>={OLDEST}'])"},
    "conda": {"environment.yml": "dependencies:\n  - mindspore::mindspore-ascend=2.0.0=py39_0\n"},
    "pip in conda": {"environment.yaml": "dependencies:\n- pip:\n  - mindspore==2.0.0\n"},
    "a broken file": {"environment.yml": "dependencies: [mindspore=2.10\n"},
}
RECENT = {
    "pinned": {"requirements.txt": "mindspore==2.10.0\n"},
    "no bound": {"requirements.txt": "mindspore\n# mindspore==2.0\nmindspore-lite==2.0\n"},
    "excluded releases": {"requirements.txt": "mindspore!=2.0.0,>=2.7,<3\n"},
    "conda's build": {"environment.yml": "dependencies:\n  - mindspore=2.7.0=1_cpu\n"},
    "for building": {"pyproject.toml": "[build-system]\nrequires = ['mindspore==2.0']"},
    "prose": {"setup.py": "setup(description='MindSpore 2.0 port')"},
}


def rewritten(*options, path="src/pkg/net.py"):
    result = run("rewrite", "-w", ".", *options)
    assert result.status == 0, result.err
    return Path(path).read_text(), result.err


@pytest.mark.parametrize("name", OLD)
def test_an_old_release_holds_fixes_back(name):
    write_files({"src/pkg/net.py": NETWORK, **OLD[name]})
    text, summary = rewritten()
    assert text == NETWORK
    line = summary.splitlines()[-1]
    assert line.partition(" declares ")[0] in OLD[name] and "holds back 1 fix" in line
    assert rewritten(*line.split("`")[1].split())[0] == FIXED


@pytest.mark.parametrize("name", RECENT)
def test_other_declarations_do_not(name):
    write_files({"src/pkg/net.py": NETWORK, **RECENT[name]})
    assert rewritten()[0] == FIXED


@pytest.mark.parametrize(
    ("declared", "source"),
    [
        ("torch>=1.6", SOLVE),
        ("pytorch 1.6.*", SOLVE),
        ("torchvision==0.7", SOLVE),
        ("torchaudio==0.6.0", SOLVE),
        ("torch==1.6", PRETRAINED),
    ],
)
def test_torch_and_torchvision_limit_each_other(declared, source):
    write_files({"src/pkg/net.py": source, "requirements.txt": declared})
    assert rewritten("--unsafe")[0] == source
    Path("requirements.txt").unlink()
    assert rewritten("--unsafe")[0] != source


def test_from_sets_the_declaration_aside():
    write_files({"src/pkg/net.py": NETWORK, "requirements.txt": "mindspore==2.0.0"})
    text, summary = rewritten("--from", "mindspore=2.0")
    assert text == FIXED
    assert "requirements.txt declares mindspore 2.0: update it" in summary


def test_each_project_of_a_repository_has_its_own_releases():
    nets = {f"{name}/net.py": NETWORK for name in ("plain", "part", "whole", "inner")}
    write_files(
        {
            **nets,
            "requirements.txt": "mindspore==2.0",
            "part/requirements.txt": "mindspore==2.10",
            "whole/setup.py": "setup(install_requires=['mindspore==2.10'])",
            "inner/.git/HEAD": "",
        }
    )
    for jobs in "12":
        report = run("rewrite", ".", "--no-gitignore", "--format=json", "-j", jobs).json
        assert report["changed"] == ["inner/net.py", "whole/net.py"]


def test_every_way_to_the_passes_knows_the_project():
    write_files({"net.py": NETWORK, "requirements.txt": "mindspore==2.0"})
    assert run("rewrite", Path("net.py").resolve(), cwd="/").out == ""
    assert run("rewrite", "-", stdin=NETWORK.encode()).out == NETWORK
    assert "no difference" in run("graph", "net.py", "--rewrite").err
    tree = irtool.SymbolTree.load("net.py")
    assert [each.applied for each in tree.apply()] == [False]
    assert [each.applied for each in tree.apply(to_versions={"mindspore": "2.10"})] == [True]


def test_no_file_of_the_project_runs():
    trap = "open('ran', 'w')"
    write_files(dict.fromkeys(("json.py", "yaml.py", "tomllib.py", "sitecustomize.py"), trap))
    write_files({"setup.py": trap + "\n'mindspore==2.0'", "src/pkg/net.py": NETWORK})
    write_files({**OLD["conda"], **OLD["Poetry"]})
    assert rewritten()[0] == NETWORK
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("setting", "option"),
    [
        ("to = { mindspore = '2.0' }", "--to=mindspore=2.10"),
        ("pass = ['reorder-hooks']", "--pass=remap-tensor-methods"),
        ("skip = ['remap-tensor-methods']", "--pass=remap-tensor-methods/sum"),
        ("skip = 'remap-tensor-methods/sum'", "--skip=reorder-hooks"),
        ("level = 'breaks'", "--level=outdated"),
        ("exclude = ['src/pkg/']", "--exclude=tests"),
    ],
)
def test_a_setting_holds_until_an_option_wins(setting, option):
    write_files({"src/pkg/net.py": NETWORK, "pyproject.toml": f"[tool.irtool]\n{setting}\n"})
    assert rewritten()[0] == NETWORK
    assert run("rewrite", "net.py", cwd="src/pkg").out == ""
    assert rewritten(option)[0] == FIXED


def test_the_nearest_table_counts():
    ambiguous = NETWORK.replace("sum(axis=1)", "max(1)")
    unproven = "import mindspore\n\n\ndef f(x):\n    return x.chunk(2, axis=1)\n"
    write_files(
        {
            "pyproject.toml": "[tool.irtool]\nfrom.mindspore = '2.0'\nunsafe = true",
            "inner/pyproject.toml": "[tool.irtool]",
            **{f"{folder}/a.py": ambiguous for folder in ("outer", "inner")},
            **{f"{folder}/b.py": unproven for folder in ("outer", "inner")},
        }
    )
    assert run("rewrite", ".", "--format=json").json["changed"] == ["outer/a.py", "outer/b.py"]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("colour = 1", "unknown key `colour`"),
        ("to = { torch = 1.10 }", "a table of strings"),
        ("to = { jax = '1' }", "unknown package"),
        ("skip = ['hooks']", "unknown pass"),
        ("unsafe = 'no'", "true or false"),
        ("level = ", "cannot be read"),
    ],
)
def test_a_bad_setting_stops_the_run(setting, words):
    write_files(
        {"net.py": NETWORK, "sub/x.py": "", "sub/pyproject.toml": f"[tool.irtool]\n{setting}"}
    )
    result = run("rewrite", "-w", ".")
    assert (result.status, Path("net.py").read_text()) == (2, NETWORK)
    assert "sub/pyproject.toml" in result.err and words in result.err
