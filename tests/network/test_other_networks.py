"""Saving changes the edited network, and no other of its project."""

import importlib
import os
import resource
import sys
from pathlib import Path

import irtool
import pytest
from irtool import SymbolTree
from support.program import write_files


def layer(name, init, body, base="nn.Cell"):
    return (
        f"class {name}({base}):\n    def __init__(self):\n        super({name}, self).__init__()\n"
        + "".join(f"        {line}\n" for line in init.split("; ") if line)
        + (f"\n    def construct(self, x):\n        return {body}\n" if body else "")
        + "\n\n"
    )


BLOCK = layer("Block", "self.act = nn.ReLU()", "self.act(x)")
STACK = layer("Block", "self.all = nn.SequentialCell(nn.Tanh(), nn.ReLU())", "self.all(x)")
STAGE = layer(
    "Stage", "self.blocks = nn.SequentialCell(*[Block() for _ in range(2)])", "self.blocks(x) - 4"
)
STUDENT = layer("Student", "self.part = Block()", "self.part(x)")
TEACHER = layer("Teacher", "self.part = Block()", "self.part(x) + 1")
ALONE = BLOCK.replace("Block", "Student")
PROJECTS = {
    "one file": {"student.py": BLOCK + STUDENT + TEACHER},
    "three files": {
        "blocks.py": BLOCK,
        "student.py": "from blocks import Block\n" + STUDENT,
        "teacher.py": "import blocks as b\n" + TEACHER.replace("Block", "b.Block"),
    },
    "far away, under another name": {
        "pyproject.toml": "",
        "student.py": BLOCK + STUDENT,
        "a/b/c/d/e/names.py": "from student import Block as Unit\n",
        "a/b/c/d/e/teacher.py": "from .names import *\n" + TEACHER.replace("Block", "Unit"),
    },
    "two levels down": {
        "blocks.py": BLOCK + STAGE,
        "student.py": "from blocks import Stage\n" + (STUDENT + TEACHER).replace("Block", "Stage"),
    },
    "a slot": {"student.py": STACK + STUDENT + TEACHER},
    "a class that is passed": {
        "student.py": BLOCK
        + "def build(kind):\n    return kind()\n\n\n"
        + (STUDENT + TEACHER).replace("Block()", "build(Block)"),
    },
    "a factory": {
        "student.py": BLOCK + STUDENT + "def Teacher():\n    return nn.SequentialCell(Block())\n"
    },
    "a class by its name": {
        "blocks.py": BLOCK,
        "student.py": "from blocks import Block\n" + STUDENT,
        "teacher.py": "import blocks\nKIND = 'block'\n"
        + TEACHER.replace("Block", "getattr(blocks, KIND.title())"),
    },
    "a module by its name": {
        "student.py": BLOCK + STUDENT,
        "teacher.py": "import importlib\n"
        + TEACHER.replace("Block", "importlib.import_module('student').Block"),
    },
    "a borrowed method": {
        "student.py": BLOCK
        + STUDENT
        + layer("Teacher", "self.act = nn.ReLU()", "")
        + "    construct = Block.construct\n"
    },
    "a root without methods": {
        "student.py": STACK
        + TEACHER.replace("Teacher", "Base")
        + "class Student(Base):\n    size = 1\n\n\nclass Teacher(Base):\n    pass\n"
    },
    "two sizes from one helper": {
        "student.py": STACK
        + STAGE.replace("(self):", "(self, n):").replace("range(2)", "range(n)")
        + "def make(n):\n    return Stage(n)\n\n\n"
        + "def Student(check=True):\n    return make(2)\n\n\ndef Teacher():\n    return make(3)\n"
    },
    "two sizes of one class": {
        "student.py": BLOCK
        + STAGE.replace("(self):", "(self, n):").replace("range(2)", "range(n)")
        + "def Student():\n    return Stage(1)\n\n\ndef Teacher():\n    return Stage(2)\n"
    },
    "a subclass of the part": {"student.py": BLOCK + STUDENT + layer("Teacher", "", "", "Block")},
    "a common base": {
        "student.py": BLOCK + layer("Student", "", "", "Block") + layer("Teacher", "", "", "Block")
    },
    "a subclass of the root": {"student.py": ALONE + layer("Teacher", "", "", "Student")},
    "the root as a part": {
        "student.py": STACK + STUDENT,
        "teacher.py": "from student import Student\n" + TEACHER.replace("Block", "Student"),
    },
}


@pytest.fixture
def project(fw, monkeypatch, tmp_path):
    """Writes files, and gives a function that imports them afresh and builds a network."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in [
            n for n in sys.modules if n.split(".")[0] in ("a", "blocks", "student", "teacher")
        ]:
            del sys.modules[name]
        importlib.invalidate_caches()

    def build(name):
        forget()
        path = next(Path().rglob(f"{name.lower()}.py"), Path("student.py"))
        return getattr(importlib.import_module(".".join(path.with_suffix("").parts)), name)()

    def write(files):
        write_files({name: text and fw.source(text) for name, text in files.items()})
        return build

    yield write
    forget()


def edit(tree, what="nn.ReLU", wrapper="nn.Softsign()"):
    for node in tree.find(what):
        tree.wrap(node, wrapper)
    return tree


@pytest.mark.parametrize("is_live", [True, False])
@pytest.mark.parametrize("name", PROJECTS)
def test_the_other_network_stays_as_it_is(fw, project, name, is_live):
    build = project(PROJECTS[name])
    teacher, student = fw.run(build("Teacher")), fw.run(build("Student"))
    tree = edit(SymbolTree.create(build("Student")))
    expected = fw.run(tree.get_network())
    (tree if is_live else edit(SymbolTree.load("student.py", "Student"))).save()
    assert fw.run(build("Teacher")) == teacher
    assert fw.run(build("Student")) == expected != student


def test_a_function_that_both_call_is_copied(fw, project):
    uses = [layer(name, "", "squash(x)") for name in ("Student", "Teacher")]
    helpers = "def inner(x):\n    return ops.tanh(x)\n\n\ndef squash(x):\n    return inner(x)\n"
    build = project(
        {"blocks.py": helpers, "student.py": "from blocks import squash\n" + "".join(uses)}
    )
    teacher = fw.run(build("Teacher"))
    tree = edit(SymbolTree.create(build("Student")), fw.spell("ops.tanh"), "$X + 1")
    expected = fw.run(tree.get_network())
    assert tree.diff() == tree.diff()
    tree.save()
    assert fw.run(build("Teacher")) == teacher != expected == fw.run(build("Student"))


def test_a_factory_is_a_network_of_its_own(fw, project):
    factories = "".join(
        f"def {name}():\n    return Block()\n\n\n" for name in ("Student", "Teacher")
    )
    build = project({"student.py": BLOCK + factories})
    before = fw.run(build("Teacher"))
    edit(SymbolTree.load("student.py", "Student")).save()
    assert fw.run(build("Teacher")) == before != fw.run(build("Student"))


def test_code_that_serves_both_is_named(project):
    maker = "def make():\n    return Student()\n\n\n"
    project({"student.py": ALONE + maker + TEACHER.replace("Block", "make")})
    with pytest.raises(irtool.Error, match=r'serves both.*definition\("Student"\)'):
        edit(SymbolTree.load("student.py", "Student")).diff()


def test_a_definition_changes_both(fw, project):
    build = project(PROJECTS["three files"])
    before = fw.run(build("Teacher"))
    tree = SymbolTree.create(build("Student"))
    edit(tree.definition("Block"))
    assert tree.save() == [str(Path("blocks.py").resolve())]
    assert fw.run(build("Teacher")) != before


def test_a_class_of_this_network_alone_is_edited_in_place(project):
    script = "from student import *\n\nnet = Student()\nassert isinstance(net.part, Block)\n"
    build = project(
        {"student.py": BLOCK + STUDENT, "train.py": script, "teacher.py": BLOCK + TEACHER}
    )
    assert "+class" not in edit(SymbolTree.create(build("Student"))).diff()


@pytest.mark.parametrize("folder", [None, "new/folder"])
def test_a_save_that_fails_writes_nothing(project, folder):
    files = {**PROJECTS["three files"]}
    files["student.py"] += "# padding\n" * 1000
    tree = edit(SymbolTree.create(project(files)("Student")))
    before = {name: Path(name).read_text() for name in os.listdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(OSError, match=r"student\.py: cannot write") as raised:
            tree.save(folder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert isinstance(raised.value, irtool.Error)
    assert {name: Path(name).read_text() for name in os.listdir()} == before
    assert len(tree.save(folder)) == 2


REFUSED = {
    "built once": BLOCK
    + "PART = Block()\n"
    + layer("Student", "self.part = PART", "self.part(x)")
    + layer("Teacher", "self.part = PART; self.other = Block()", "self.part(x)"),
    "take for their class": BLOCK
    + layer("Student", "self.part = Block(); self.k = type(self.part) is Block", "self.part(x)")
    + TEACHER,
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_a_subclass_cannot_do_is_refused(project, words):
    build = project({"student.py": REFUSED[words]})
    with pytest.raises(irtool.Error, match=words):
        edit(SymbolTree.create(build("Student"))).save()


def test_the_saved_root_still_takes_other_arguments(fw, project):
    def with_size(text):
        return text.replace("(self):", "(self, n=2):").replace("range(2)", "range(n)")

    users = with_size(STUDENT + TEACHER).replace("Block()", "Stage(n)")
    build = project({"student.py": BLOCK + with_size(STAGE) + users})
    student = type(build("Student"))
    expected = [fw.run(edit(SymbolTree.create(student(n))).get_network()) for n in (1, 3)]
    edit(SymbolTree.create(student())).save()
    assert [fw.run(type(build("Student"))(n)) for n in (1, 3)] == expected


@pytest.mark.parametrize("default", ["", "=1"])
def test_a_network_that_was_built_by_hand_keeps_its_edit(fw, project, default):
    text = PROJECTS["two sizes of one class"]["student.py"].replace("self, n", "self, n" + default)
    build = project({"student.py": text})
    tree = edit(SymbolTree.create(type(build("Student"))(1)))
    expected = fw.run(tree.get_network())
    tree.save()
    assert fw.run(type(build("Student"))(1)) == expected
