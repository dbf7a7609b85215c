"""`SymbolTree`: the graph of one network's function, and the edits on it."""

from __future__ import annotations

import inspect
import json
import os
import shutil
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from irtool import _core
from irtool._editing import drawing, output, pretrained, replacing
from irtool._editing.constructors import dotted_name
from irtool._editing.converting import convert
from irtool._editing.live import LiveObjects, qualified
from irtool._editing.rebuild import Rebuild
from irtool._editing.session import Session
from irtool._errors import (
    ArgumentTypeError,
    EditError,
    FileError,
    SourceError,
    require,
    require_each,
    translated,
)
from irtool._frameworks import framework_of
from irtool._function import Function
from irtool._layer import Layer, matches, path_of, paths_of
from irtool._node import Node, node_for, separate_copies, table_of
from irtool._rewrite import Finding, Level, Target, make_options, read_findings
from irtool._summary import Shape, Summary, shape_text
from irtool._values import NodeType


class View(NamedTuple):
    """One instance of a session, and the others that get its edits too."""

    session: Session
    scope: int
    peers: tuple[int, ...] = ()


class Position(NamedTuple):
    """A place for `SymbolTree.insert`."""

    node: Node
    before_node: bool


class SymbolTree:
    """A MindSpore or PyTorch network as a graph. Edits never change the network it was made from.

    The trees of its parts, from `at`, `definition` and `Node.get_sub_tree`, share its edits.
    An edit that fails raises an `irtool.Error`, and leaves the tree as it was.
    """

    _view: View
    _saved_file_name = "./network_define.py"

    def __init__(self, handler: SymbolTree) -> None:
        require("handler", handler, SymbolTree)
        self._view = handler._view

    @classmethod
    def create(cls, network: Any) -> SymbolTree:
        """The tree of a live `mindspore.nn.Cell` or `torch.nn.Module`."""
        framework = framework_of(network)
        if framework is None or not isinstance(network, framework.base):
            raise ArgumentTypeError(
                f"network must be a Cell or a Module, not {type(network).__name__}"
            )
        live = LiveObjects(framework, network)
        with translated():
            core = _core.Session.live(live, live.key(network))
            if not core.has_graph(core.root()):
                raise ArgumentTypeError(
                    f"`{type(network).__name__}.{framework.entry}` has no source to read"
                )
            core.top_level(core.root())
        return tree_for(View(Session(core, live), core.root()))

    @classmethod
    def load(cls, path: str | os.PathLike[str], name: str | None = None) -> SymbolTree:
        """The tree of a network from its source alone. Nothing is run, and no framework is needed.

        Args:
            path: A Python file, or a C++ file with a LibTorch network, whose tree cannot be edited.
                The files of its project that it imports or includes are read too.
            name: A class, a factory function, or a call such as `"Net(depth=4)"`. Arguments that
                are not given have their defaults. By default, the file's one top-level network.
        """
        require("path", path, str, os.PathLike)
        require("name", name, str, type(None))
        try:
            with translated():
                core = _core.Session.load(
                    os.fsencode(os.path.abspath(path)), name or "", os.fsencode(sys.executable)
                )
                if not core.has_graph(core.root()):
                    raise EditError("the network has no `construct` or `forward` to read")
        except SourceError as error:
            raise SourceError(
                error.msg, (os.fspath(path), error.lineno, error.offset, None)
            ) from None
        except (EditError, FileError) as error:
            raise type(error)(f"{os.fspath(path)}: {error}") from None
        return tree_for(View(Session(core, None), core.root()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SymbolTree) and self._view == other._view

    def __hash__(self) -> int:
        return hash(self._view)

    def __repr__(self) -> str:
        return f"<SymbolTree of {self._core.class_name(self._view.scope)}>"

    def nodes(self, all_nodes: bool = False) -> Iterator[Node]:
        """The nodes at the top level, or `all_nodes()`. It skips those erased meanwhile."""
        require("all_nodes", all_nodes, bool)
        with translated():
            nodes = (
                self.all_nodes()
                if all_nodes
                else self._nodes(self._core.top_level(self._view.scope))
            )
        return (node for node in nodes if node._is_alive())

    def all_nodes(self, subtree_nodes: bool = True) -> list[Node]:
        """The top level, then what is inside its nodes, then the nodes of the sub-trees."""
        require("subtree_nodes", subtree_nodes, bool)
        with translated():
            return self._nodes(self._core.all_nodes(self._view.scope, subtree_nodes))

    def get_node(self, node_name: str) -> Node | None:
        """The node of that name in this tree, at any level but not in a sub-tree; else None."""
        require("node_name", node_name, str)
        with translated():
            item = self._core.named(self._view.scope, node_name)
        return None if item is None else self._nodes([item])[0]

    def get_inputs(self) -> list[Node]:
        """The `Input` nodes."""
        return [node for node in self.nodes() if node.get_node_type() is NodeType.Input]

    def get_origin_network(self) -> Any:
        """The live network, without the edits; None for a tree from `load`."""
        return self._view.session.object_of(self._view.scope)

    def get_handler(self) -> SymbolTree:
        """The tree itself: there is no second class behind it."""
        return self

    def find(self, what: Any = None, *, path: str | None = None) -> list[Node]:
        """The calls of a kind of layer, of a function, or of a pattern, at any depth.

        Every call of a layer is covered. A layer in a container, or one that is also called where
        source shows no call, is one node for all its calls.

        Args:
            what: A class or a tuple of them, a function, a name such as `"nn.ReLU"` or `"F.relu"`,
                or a pattern such as `"self.relu(self.bn($X))"`, which gives its last step.
            path: A glob of attribute paths, such as `"encoder.layers.*.mlp"`. Only the calls of
                those layers are found.
        """
        require("path", path, str, type(None))
        view = self._view
        found: dict[int, None] = {}
        with translated():
            for scope in (view.scope, *view.peers):
                if what is None and path is not None:
                    items = self._core.layer_calls(scope)
                else:
                    kinds = what if isinstance(what, tuple) else [what]
                    items = [item for each in kinds for item in self._search(scope, each)]
                if path is not None:
                    keys = {key for own, key in self._core.paths(scope) if matches(own, path)}
                    items = [item for item in items if self._core.object(item) in keys]
                # The first instance's nodes stand for those of the others.
                found.update(
                    dict.fromkeys(
                        i for i in items if scope == view.scope or not self._is_shared(i, scope)
                    )
                )
            unsettled = [] if view.session.live else self._core.unsettled(view.scope)
        if unsettled:
            warnings.warn(
                f"source alone does not settle the layers of {self._core.label(unsettled[0])}, so "
                "`find` may miss some: pass the constructor's arguments to `load`, or use `create`",
                stacklevel=2,
            )
        return self._nodes(found)

    def layers(self, what: Any = None) -> list[Layer]:
        """The layers at any depth, as edited, each before its children.

        Args:
            what: A glob of attribute paths, a class or its name, a node that calls a layer, or a
                list or tuple of those. By default, all.
        """
        with translated():
            rows = self._core.layers(self._view.scope)
            if what is not None:
                wanted = what if isinstance(what, (list, tuple)) else [what]
                paths = {row[0] for each in wanted for row in self._selected(rows, each)}
                rows = [row for row in rows if row[0] in paths]
        object_of = self._view.session.object_of
        return [
            Layer(path, object_of(key), is_wrapped, is_shared, is_called, frozenset(reads))
            for path, key, is_wrapped, is_shared, is_called, reads in rows
        ]

    def pairs(self, firsts: Sequence[Layer], seconds: Sequence[Layer]) -> list[tuple[Layer, Layer]]:
        """Each two layers of which the second gets all the results of the first, and nothing else.

        Nothing else sees those results, in any branch or method, so the two can be merged.
        """
        require_each("firsts", firsts, Layer)
        require_each("seconds", seconds, Layer)
        with translated():
            keys = dict(self._core.paths(self._view.scope))
            before, after = ({keys.get(x.path, 0): x for x in side} for side in (firsts, seconds))
            found = self._core.pairs(set(before) - {0}, set(after) - {0})
        return [(before[found[key]], layer) for key, layer in after.items() if key in found]

    def functions(self) -> list[Function]:
        """The functions that the network runs and that can be edited, once for each instance."""
        with translated():
            return [Function(self._view.session, f) for f in self._core.functions(self._view.scope)]

    def at(self, path: str) -> SymbolTree:
        """The tree of one instance, by its path of attributes and keys, such as `"layer3.1"`."""
        require("path", path, str)
        view = self._view
        with translated():
            scopes = [
                self._core.at(scope, path) if path else scope for scope in (view.scope, *view.peers)
            ]
        return self._tree_of(scopes)

    def definition(self, cls: type | str) -> SymbolTree:
        """One tree for all the instances of a class, or of a class's name. Each gets its edits."""
        require("cls", cls, type, str)
        core, view = self._core, self._view
        with translated():
            keys = [view.scope, *(core.object(item) for item in core.layer_calls(view.scope))]
            scopes = [key for key in keys if self._is_instance(key, cls) and core.has_graph(key)]
        name = cls if isinstance(cls, str) else cls.__name__
        if not scopes:
            raise EditError(f"the network calls no instance of `{name}` that has source")
        for key in scopes:
            core.stand_for_class(key, name.rpartition(".")[2])
        exact = "." + name.rpartition(".")[2]
        return self._tree_of(
            sorted(scopes, key=lambda key: not core.class_name(key).endswith(exact))
        )

    def unique_name(self, name: str = "output") -> str:
        """A variable name that the tree does not use. It is then taken."""
        require("name", name, str)
        with translated():
            for peer in self._view.peers:
                self._core.unique_name(peer, name)
            return self._core.unique_name(self._view.scope, name)

    def before(self, node: Node | str) -> Position:
        """The place just before a node, or the node of that name."""
        return Position(self._own(node), True)

    def after(self, node: Node | str) -> Position:
        """The place just after a node, or the node of that name."""
        return Position(self._own(node), False)

    def insert(self, position: Position, node: Node) -> Node:
        """Inserts a new node and returns it. It takes over the users of the variables it writes."""
        require("position", position, Position)
        require("node", node, Node)
        anchor = self._own(position.node)
        if self._core.scope(anchor._id) != self._view.scope:
            raise EditError(f"{anchor._label()} is in another tree: use its `get_symbol_tree()`")
        with self._view.session.edit() as core:
            drafts = node._drafts(self._view.session)
            made = [
                core.insert(item, position.before_node, next(drafts)) for item in anchor._items()
            ]
            node._place(anchor, made[0])
        return node

    def erase(self, node: Node | str) -> Node:
        """Removes a node whose value nothing needs, and returns it."""
        node = self._own(node)
        with self._view.session.edit() as core:
            node._remember()
            for item in node._items():
                core.erase(item)
        return node

    def replace(self, old_node: Node, new_nodes: Sequence[Node]) -> Node:
        """Puts new nodes in the place of one, and returns the last."""
        require("old_node", old_node, Node)
        return self._replace(old_node, new_nodes, [])

    def set_output(self, index: int, return_value: str) -> Node:
        """Makes the first `return` at the top level return that variable. `index` is 0."""
        require("return_value", return_value, str)
        for node in self.nodes():
            if node.get_node_type() is NodeType.Output:
                node.set_arg(index, return_value)
                return node
        raise EditError("the tree has no `return` at its top level")

    def wrap(self, node: Node | str, wrapper: Any) -> Node | None:
        """Passes a node's value through `wrapper` before its users get it. It works anywhere.

        Args:
            node: A node at any depth, or the name of one in this tree.
            wrapper: A live layer or function, or source text: a constructor call
                (`"nn.Dropout(p=0.1)"`), a function (`"F.relu"`) or an expression (`"$X * 2"`).

        Returns:
            The wrapper's node, if it is one.
        """
        node, session = self._own(node), self._view.session
        if isinstance(wrapper, type):
            raise ArgumentTypeError(f"give an instance of `{wrapper.__name__}`, not the class")
        with session.edit(node.get_instance()) as core:
            made = [
                core.wrap(item, session.supply(each))
                for item, each in zip(node._items(), separate_copies(wrapper))
            ]
        return None if made[0] is None else node_for(session, made[0], node._peers)

    def bypass(self, node: Node | str) -> None:
        """Gives a call's users its input instead. The layer stays, so that checkpoints load."""
        node = self._own(node)
        with self._view.session.edit() as core:
            node._remember()
            for item in node._items():
                core.bypass(item)

    def set_layer(self, path: Layer | str, layer: Any) -> None:
        """Puts another layer at a path, under the same attribute and keys. The old one is gone.

        Args:
            path: Such as `"head.fc"`.
            layer: A live layer, or its constructor call as source text.
        """
        require("path", path, Layer, str)
        if isinstance(layer, type):
            raise ArgumentTypeError(f"give an instance of `{layer.__name__}`, not the class")
        view = self._view
        with view.session.edit(self.at(path_of(path)).get_origin_network()) as core:
            for scope, each in zip((view.scope, *view.peers), separate_copies(layer)):
                core.set_layer(scope, path_of(path), view.session.supply(each))

    def convert_layer(
        self, paths: Layer | str | Sequence[Layer | str], function: Any, **settings: Any
    ) -> None:
        """Makes a new layer from an old one: `layer = function(layer, **settings)`.

        Saved source makes the same call, so it suits layers of any size.

        Args:
            paths: One path. With several, the function gets and returns that many layers.
            function: It gets copies, so it may change them. Their tensors are the original's, and
                it must not write into those.
            settings: Constants.
        """
        require("paths", paths, Layer, str, list, tuple)
        view = self._view
        with view.session.edit():
            for scope in (view.scope, *view.peers):
                convert(view.session, scope, paths_of(paths), function, settings)

    def add_setup(self, path: Layer | str, function: Any) -> None:
        """Has `function(layer)` called once the new network is built, also by saved source.

        It changes the layer in place, as by freezing it or giving it a hook. The original is not
        affected. The path of the network itself is `""`.
        """
        self._set_setup(path, function, True)

    def remove_setup(self, path: Layer | str, function: Any) -> None:
        """Undoes `add_setup`, if that was called."""
        self._set_setup(path, function, False)

    def add_output(self, node: Node | str, name: str | None = None) -> None:
        """Makes the network also return a node's value, from any depth.

        It then returns a pair: its own result, and a dict of the added values by name. A node that
        runs several times gives its last value, and one that does not run gives None.
        """
        require("name", name, str, type(None))
        node, session = self._own(node), self._view.session
        name = node.get_name() if name is None else name
        if name in session.output_names:
            raise EditError(f"the network has an output `{name}` already")
        if node._peers:
            raise EditError(f"{node._label()} stands for several instances: pick one with `at`")
        with session.edit(node.get_instance()) as core:
            core.wrap(node._id, session.supply_portable("ExtraOutput", json.dumps(name)))
            core.set_setup(core.root(), session.supply_portable("return_extra_outputs"), True)
            session.output_names.add(name)
            session.on_undo(lambda: session.output_names.remove(name))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A `with` block whose edits are all undone if it raises."""
        with self._view.session.together():
            yield

    def substitute(self, pattern: str, replacement: str) -> int:
        """Replaces every match of a source pattern, at any depth, and returns how many there were.

        `$X` is one value and `$$$X` the other arguments of a call. A match may span statements.
        """
        require("pattern", pattern, str)
        require("replacement", replacement, str)
        with self._view.session.edit() as core:
            return core.substitute([self._view.scope, *self._view.peers], pattern, replacement)

    def apply(
        self,
        *passes: str,
        skip: str | Iterable[str] = (),
        level: Level = "outdated",
        unsafe: bool = False,
        from_versions: Mapping[str, str] | None = None,
        to_versions: Mapping[str, str] | None = None,
        retarget: Target | None = None,
    ) -> list[Finding]:
        """Runs passes, by default all, on the functions that the network runs.

        The keywords and the findings are those of `irtool.rewrite`.
        """
        options = make_options(
            passes or None, skip, level, unsafe, from_versions, to_versions, retarget
        )
        # A safe fix keeps behaviour, so it does no harm that some calls miss it.
        with self._view.session.edit(must_hold=bool(unsafe or from_versions or retarget)) as core:
            findings = read_findings(core.apply([self._view.scope, *self._view.peers], options))
        return [each for index, each in enumerate(findings) if each not in findings[:index]]

    def flatten_nodes(self, node: Node, erase_nodes_after_return: bool = False) -> None:
        """Puts the body of a branch or loop in its place. The other branches go."""
        require("node", node, Node)
        require("erase_nodes_after_return", erase_nodes_after_return, bool)
        with self._view.session.edit() as core:
            for item in self._own(node)._items():
                core.flatten(item, erase_nodes_after_return)

    def flatten_static_if_control_flow(self) -> None:
        """Flattens each `if` that the live network's settings decide, but none on `training`."""
        with self._view.session.edit() as core:
            for scope in (self._view.scope, *self._view.peers):
                core.flatten_settled(scope)

    def get_network(self) -> Any:
        """A new network with the edits in it. It shares the original's parameters and buffers."""
        live = self._view.session.live
        if live is None:
            raise EditError("a tree from `load` has no live network: use `create`, or `save` it")
        self._view.session.given.follow()
        with translated():
            rebuild = Rebuild(live, self._core)
            network = rebuild.run(self.get_origin_network())
        self._view.session.given.add(network, rebuild.ties)
        if pretrained.is_one(network) and self._view.scope == self._core.root():
            pretrained.note_untied(network, live.root)
            network._irtool_class.module = output.ModuleAtTheTime(self._view.session)
        return network

    def get_code(self) -> str:
        """The root class's file with the edits in it. It warns of any that source cannot say."""
        return output.code_of(self._core)

    def diff(self) -> str:
        """The edits of the whole network as a unified diff. Raises if source cannot say one."""
        return output.diff_of(self._view.session)

    def save(
        self, folder: str | os.PathLike[str] | None = None, *, weights: bool = False
    ) -> list[str]:
        """Writes the files that change, in place or under `folder`, and returns their paths.

        Args:
            folder: It is needed for a class of an installed package, which gets a new module.
            weights: Also writes the new network's tensors there, as `weights.safetensors`. For a
                transformers model, the folder then loads with `from_pretrained`.
        """
        require("folder", folder, str, os.PathLike, type(None))
        require("weights", weights, bool)
        if weights and folder is None:
            raise EditError("give `save` a folder for the weights")
        root = tree_for(View(self._view.session, self._core.root()))
        target = None if folder is None else Path(folder)
        return output.save(self._view.session, target, root.get_network() if weights else None)

    def to_dot(self, *, depth: int | str | None = None) -> str:
        """The graph, as edited, for Graphviz. `depth` is as for `render`."""
        return self._draw("dot", depth).decode()

    def to_json(self, *, depth: int | str | None = None) -> str:
        """The graph, as edited, as JSON text. Without a `depth`, it has every level."""
        return self._draw("json", depth).decode()

    def render(self, path: str | os.PathLike[str], *, depth: int | str | None = None) -> None:
        """Draws the graph, as edited, in a file.

        Args:
            path: It ends in `.svg`, `.png`, `.pdf` or `.html`, which need Graphviz, or in `.dot`
                or `.json`.
            depth: How many levels to unfold, or `"all"`. By default, what fits a page.
        """
        contents = self._draw(drawing.kind_of(path), depth)
        output.write({Path(path): contents})

    def summary(self, *shapes: Shape, depth: int | str | None = None, **named: Shape) -> Summary:
        """The shapes, parameters and multiply-adds of one call, as edited. It runs nothing.

        Args:
            shapes: One for each argument: `(1, 3, 224, 224)`, `("B", 3, "H", "W")`, a tensor, or
                text as for `--shape`, such as `"input_ids=BxT:int64"`.
            depth: How many levels the table unfolds, or `"all"`.
            named: Likewise, for arguments by name.
        """
        texts = [shape_text(shape) for shape in shapes]
        texts += [f"{name}={shape_text(shape)}" for name, shape in named.items()]
        return Summary(self._trace(texts), depth)

    def _repr_svg_(self) -> str | None:
        """What a notebook shows. Without Graphviz, it falls back on `repr`."""
        return self._draw("svg", None).decode() if shutil.which("dot") else None

    def set_saved_file_name(self, file_name: str) -> None:
        """Sets the file for `save_network_to_file`. It gets `.py` if it lacks that."""
        require("file_name", file_name, str)
        self._saved_file_name = file_name.removesuffix(".py") + ".py"

    def get_saved_file_name(self) -> str:
        """The file for `save_network_to_file`."""
        return self._saved_file_name

    def save_network_to_file(self) -> None:
        """Writes `get_code()` to `get_saved_file_name()`."""
        output.write({Path(self._saved_file_name): output.encoded(self.get_code())})

    def print_node_tabulate(self, all_nodes: bool = False) -> None:
        """Prints a table of the nodes."""
        print(table_of(self.nodes(all_nodes)))

    def dump(self) -> None:
        """Prints a table of all the nodes."""
        self.print_node_tabulate(True)

    @property
    def _core(self) -> _core.Session:
        return self._view.session.core

    def _draw(self, kind: str, depth: int | str | None) -> bytes:
        contents, notes = drawing.draw(self._trace([]), kind, depth)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return contents

    def _trace(self, shapes: list[str]) -> str:
        return drawing.trace(self._core, self._view.session.live, self._view.scope, shapes)

    def _selected(self, rows: list[tuple[Any, ...]], what: Any) -> list[tuple[Any, ...]]:
        require("what", what, str, type, Node, Layer)
        if isinstance(what, Node):
            keys = {self._core.object(item) for item in self._own(what)._items()}
            return [row for row in rows if row[1] in keys]
        if isinstance(what, Layer):
            return [row for row in rows if row[0] == what.path]
        by_path = [row for row in rows if isinstance(what, str) and matches(row[0], what)]
        return by_path or [row for row in rows if self._is_instance(row[1], what)]

    def _set_setup(self, path: Layer | str, function: Any, is_wanted: bool) -> None:
        require("path", path, Layer, str)
        if not inspect.isfunction(function):
            raise ArgumentTypeError(f"function must be a function, not {type(function).__name__}")
        view = self.at(path_of(path))._view
        with view.session.edit() as core:
            for layer in (view.scope, *view.peers):
                core.set_setup(layer, view.session.supply(function), is_wanted)

    def _tree_of(self, scopes: list[int]) -> SymbolTree:
        first, *peers = dict.fromkeys(scopes)
        return tree_for(View(self._view.session, first, tuple(peers)))

    def _is_shared(self, item: int, scope: int) -> bool:
        """Whether the item is code of that instance's own, which its peers run too."""
        return self._core.scope(item) == scope and not self._core.is_slot(item)

    def _nodes(self, items: Iterable[int]) -> list[Node]:
        session, scope, peers = self._view
        return [
            node_for(session, item, peers if peers and self._is_shared(item, scope) else ())
            for item in items
        ]

    def _own(self, node: Node | str) -> Node:
        require("node", node, Node, str)
        found = self.get_node(node) if isinstance(node, str) else node
        if found is None:
            names = ", ".join(each.get_name() for each in self.all_nodes(False)[:40])
            raise EditError(f"there is no node `{node}`; the tree has {names}")
        if found._placed is not self._view.session:
            raise EditError(f"{found._label()} is a node of another network")
        if not found._is_alive():
            raise EditError(f"{found._label()} has been erased or replaced")
        return found

    def _is_instance(self, key: int, cls: type | str) -> bool:
        if isinstance(cls, str) or self._view.session.live is None:
            return self._core.is_instance(key, cls if isinstance(cls, str) else qualified(cls))
        value = self._view.session.object_of(key)
        if isinstance(value, type):  # Built where it is called, and so not one of "all layers".
            return issubclass(value, cls) and cls is not self._view.session.live.framework.base
        return isinstance(value, cls)

    def _search(self, scope: int, what: Any) -> list[int]:
        core = self._core
        if isinstance(what, str) and not all(part.isidentifier() for part in what.split(".")):
            return core.find_pattern(scope, what)
        if isinstance(what, (type, str)):
            calls = [
                item
                for item in core.layer_calls(scope)
                if self._is_instance(core.object(item), what)
            ]
            if calls or isinstance(what, type):
                return calls
        elif not (callable(what) and dotted_name(what)):
            raise ArgumentTypeError(
                f"give a class, an importable function, a name or a pattern, not {what!r}"
            )
        return core.find_pattern(
            scope, f"{what if isinstance(what, str) else dotted_name(what)}($$$ARGUMENTS)"
        )

    def _replace(self, old: Node, new_nodes: Sequence[Node], absorbed: list[Node]) -> Node:
        require_each("new_nodes", new_nodes, Node)
        old, session = self._own(old), self._view.session
        with session.edit() as core:
            unused = self._unused_after(old, new_nodes)
            if unused and new_nodes[0]._takes_over(old, unused[0][1].rpartition(".")[2]):
                old._remember()
                for (scope, path), layer in zip(
                    unused, separate_copies(new_nodes[0].get_instance())
                ):
                    core.set_layer(scope, path, session.supply(layer))
                new_nodes[0]._place(old, old._id)
                return new_nodes[0]
            drafts = [node._drafts(session) for node in new_nodes]
            rows = list(zip(old._items(), *(node._items() for node in absorbed)))
            for node in (old, *absorbed):
                node._remember()
            made = [
                core.replace(item, [next(each) for each in drafts], inner) for item, *inner in rows
            ]
            for node, item in zip(new_nodes, made[0]):
                node._place(old, item)
            for scope, path in unused:
                replacing.drop(session, scope, path)
        return new_nodes[-1]

    def _unused_after(self, old: Node, new_nodes: Sequence[Node]) -> list[tuple[int, str]]:
        """The scope and path of each layer whose weights those of one new layer displace."""
        session = self._view.session
        new = new_nodes[0].get_instance() if len(new_nodes) == 1 else None
        if not all(replacing.has_weights(session, each) for each in (new, old.get_instance())):
            return []
        scopes = [self._core.scope(item) for item in old._items()]
        paths = [replacing.only_path_of(session, *each) for each in zip(scopes, old._items())]
        if None in paths or replacing.shares_tensors(session, new, old.get_instance()):
            return []
        return [(scope, str(path)) for scope, path in zip(scopes, paths)]


def tree_for(view: View) -> SymbolTree:
    tree = SymbolTree.__new__(SymbolTree)
    tree._view = view
    return tree


class TreeNodeHelper:
    """MindSpore 2.0's way to a sub-tree."""

    @staticmethod
    def get_sub_tree(node: Node) -> SymbolTree | None:
        """The sub-tree of a `Tree` node; None for any other."""
        require("node", node, Node)
        return node.get_sub_tree() if node.get_node_type() is NodeType.Tree else None
