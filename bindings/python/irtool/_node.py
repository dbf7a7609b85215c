"""`Node`: a handle on one node of the graph view, or a call that is yet to be inserted."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from irtool._common.table import table
from irtool._core import Draft
from irtool._core import Session as Core
from irtool._editing.attributes import require_noticed
from irtool._editing.session import Session, text_of
from irtool._errors import ArgumentTypeError, EditError, require, require_each, translated
from irtool._frameworks import framework_of
from irtool._values import NodeType, ScopedValue, as_value, read_operand

if TYPE_CHECKING:
    from irtool._symbol_tree import SymbolTree


@dataclass
class _Call:
    """What a node was made from, or what it last was before it was erased."""

    type: NodeType
    callee: Any
    name: str
    targets: list[ScopedValue]
    args: list[ScopedValue] = field(default_factory=list)
    kwargs: dict[str, ScopedValue] = field(default_factory=dict)


class Node:
    """One call, operator, input, output or statement of a network's function.

    Get one from a `SymbolTree`, or make one with the `create_` methods and insert it.
    """

    _session: Session | None = None
    _id = -1
    _peers: tuple[int, ...] = ()  # The other instances that its edits go to.
    _call: _Call | None = None
    _notes: dict[str, Any]

    def __new__(cls, node: Node | None = None) -> Node:
        if node is not None:
            require("node", node, Node)
            return node
        made = super().__new__(cls)
        made._notes = {}
        return made

    @staticmethod
    def create_call_cell(
        cell: Any,
        targets: Sequence[ScopedValue | str],
        args: Sequence[ScopedValue] | None = None,
        kwargs: dict[str, ScopedValue] | None = None,
        name: str = "",
        is_sub_net: bool = False,
    ) -> Node:
        """A call of a layer or an operator, which becomes `self.<the node's name>`.

        Args:
            cell: A `Cell`, a `Primitive` or a `torch.nn.Module`.
            targets: The variables that get the result.
            args: The positional arguments.
            kwargs: The keyword arguments.
            name: The node's name; by default, that of the class.
            is_sub_net: List a layer of your own as a `Tree`, so that it can be edited too.
        """
        framework = framework_of(cell)
        if framework is None or isinstance(cell, type):
            raise ArgumentTypeError(
                f"cell must be a layer or an operator, not {type(cell).__name__}"
            )
        require("name", name, str)
        require("is_sub_net", is_sub_net, bool)
        kind = NodeType.Tree if is_sub_net else NodeType.CallCell
        is_layer = isinstance(cell, framework.base)
        node = _draft(
            kind if is_layer else NodeType.CallPrimitive, cell, name, targets, args, kwargs
        )
        if is_layer:
            try:
                inspect.signature(getattr(cell, framework.entry)).bind_partial(
                    *args or (), **kwargs or {}
                )
            except TypeError as error:
                raise EditError(f"`{type(cell).__name__}` cannot be called so: {error}") from None
        return node

    @staticmethod
    def create_call_function(
        function: Callable[..., Any],
        targets: Sequence[ScopedValue | str],
        args: Sequence[ScopedValue] | None = None,
        kwargs: dict[str, ScopedValue] | None = None,
    ) -> Node:
        """A call of a function. It is imported where the file lacks it."""
        if not callable(function):
            raise ArgumentTypeError(f"function must be callable, not {type(function).__name__}")
        return _draft(NodeType.CallFunction, function, "", targets, args, kwargs)

    @staticmethod
    def create_input(param_name: str, default: ScopedValue | None = None) -> Node:
        """A new parameter, to insert after an input. Without a default it gets `None`."""
        require("param_name", param_name, str)
        args = [] if default is None else [default]
        return _draft(NodeType.Input, None, f"input_{param_name}", [param_name], args, None)

    def __repr__(self) -> str:
        return f"<Node {self.get_name()}: {self.get_node_type().name}>"

    def get_name(self) -> str:
        """Its name, which is unique in its tree."""
        return self._session.core.name(self._id) if self._session else self._detached.name

    def get_node_type(self) -> NodeType:
        """What it stands for."""
        return self._call.type if self._call else NodeType(self._core.type(self._id))

    def get_instance(self) -> Any:
        """The layer, operator or function that it calls; None if there is not just one."""
        if self._session is None:
            return self._detached.callee
        value = self._session.object_of(self._core.object(self._id))
        return None if getattr(value, "__module__", "") == "builtins" else value

    def get_instance_type(self) -> Any:
        """The class of its instance; for a function or a class, that itself."""
        instance = self.get_instance()
        is_own_type = (
            inspect.isfunction(instance) or inspect.isbuiltin(instance) or inspect.isclass(instance)
        )
        return instance if is_own_type else type(instance)

    def get_targets(self) -> list[ScopedValue]:
        """The variables that get its result. A nested value has one that is not in the text yet."""
        if self._call:
            return list(self._call.targets)
        with translated():
            return [read_operand(form, text) for _, form, text in self._core.targets(self._id)]

    def _operands(self) -> list[tuple[str, ScopedValue]]:
        if self._call:
            return [*(("", value) for value in self._call.args), *self._call.kwargs.items()]
        with translated():
            return [
                (key, read_operand(form, text))
                for key, form, text in self._core.arguments(self._id)
            ]

    def get_args(self) -> list[ScopedValue]:
        """Its positional arguments."""
        return [value for key, value in self._operands() if not key]

    def get_kwargs(self) -> dict[str, ScopedValue]:
        """Its keyword arguments. An unpacked dict has the key `**`."""
        return {key: value for key, value in self._operands() if key}

    def _edges(self, incoming: bool) -> list[tuple[Node, int, int]]:
        """The node at the other end, the index of the target, and that of the argument."""
        if self._session is None or not self._is_alive():
            return []
        with translated():
            rows = self._core.inputs(self._id) if incoming else self._core.users(self._id)
        return [
            (node_for(self._session, source if incoming else user, self._peers), target, argument)
            for source, target, user, argument in rows
        ]

    def get_inputs(self) -> list[Node]:
        """The nodes whose values it may read: those of its arguments, then those of a receiver."""
        return [node for node, _, _ in self._edges(True)]

    def get_users(self) -> list[Node]:
        """The nodes that may read its value, each once."""
        return list(dict.fromkeys(node for node, _, _ in self._edges(False)))

    def get_arg_providers(self) -> dict[int, tuple[Node, int]]:
        """`{argument: (node, target)}`. After a branch, the last node that may provide it."""
        return {index: (node, target) for node, target, index in self._edges(True) if index >= 0}

    def get_target_users(self, index: int = -1) -> Any:
        """`{target: [(node, argument)]}`, or the list for one target. A receiver is argument -1."""
        require("index", index, int)
        users: dict[int, list[tuple[Node, int]]] = {}
        for node, target, argument in self._edges(False):
            users.setdefault(target, []).append((node, argument))
        return users if index == -1 else users.get(index, [])

    def get_symbol_tree(self) -> SymbolTree | None:
        """The tree that it is in, if any."""
        from irtool._symbol_tree import View, tree_for

        if self._session is None or not self._is_alive():
            return None
        return tree_for(View(self._session, self._core.scope(self._id), self._peers))

    def get_sub_tree(self) -> SymbolTree:
        """The tree of the network that it calls. Two calls of one network share it."""
        from irtool._symbol_tree import View, tree_for

        kind = self.get_node_type()
        if self._session and kind in (NodeType.Tree, NodeType.CallFunction):
            key = self._core.object(self._id)
            with translated():
                if kind is NodeType.Tree or self._core.has_graph(key):
                    scopes = dict.fromkeys(self._core.object(item) for item in self._items())
                    return tree_for(View(self._session, key, tuple(scopes)[1:]))
        raise ArgumentTypeError(
            f"{self._label()} is a {kind.name} node, and only a Tree has a sub-tree"
        )

    def get_handler(self) -> Node:
        """The node itself: there is no second class behind it."""
        return self

    def nodes(self) -> list[Node]:
        """The nodes inside it: those of a branch, a loop, a function or a container."""
        with translated():
            items = self._core.children(self._id) if self._session else []
        return [node_for(self._placed, item, self._peers) for item in items]

    def get_attributes(self) -> dict[str, Any]:
        """Its instance's public attributes and class (`cls`), and what was set on the node."""
        instance = self.get_instance()
        own = {k: v for k, v in getattr(instance, "__dict__", {}).items() if not k.startswith("_")}
        return {**own, **({} if instance is None else {"cls": type(instance)}), **self._notes}

    def get_attribute(self, key: str) -> Any:
        """One of `get_attributes()`, or None."""
        require("key", key, str)
        return self.get_attributes().get(key)

    def set_attribute(self, key: str, value: Any) -> None:
        """Changes an attribute of the layer in the new network. A new key only marks the node."""
        require("key", key, str)
        instance = self.get_instance()
        framework = framework_of(instance)
        if self._session and self._session.live is None:
            raise EditError(f"source alone does not show the attributes of {self._label()}")
        if framework and isinstance(instance, framework.base) and key in vars(instance):
            scope = self._session and self._session.object_of(self._core.scope(self._id))
            require_noticed(instance, key, value, framework, instance if scope is None else scope)
            if self._session is None:
                setattr(instance, key, value)
            else:
                with self._session.edit() as core:
                    for item in self._items():
                        core.set_attribute(item, key, self._session.supply_setting(value))
        self._notes[key] = value

    def set_arg(self, index: int, arg: ScopedValue | str) -> None:
        """Replaces an argument; those with keywords count last. A string is a variable."""
        require("index", index, int)
        require("arg", arg, ScopedValue, str)
        keys = [key for key, _ in self._operands()]
        if not 0 <= index < len(keys):
            raise EditError(f"{self._label()} has no argument {index}: it has {len(keys)}")
        if self._session is not None:
            with self._session.edit() as core:
                for item in self._items():
                    core.set_argument(item, index, self._session.supply_value(as_value(arg)))
        elif keys[index]:
            self._detached.kwargs[keys[index]] = as_value(arg)
        else:
            self._detached.args[index] = as_value(arg)

    def set_arg_by_node(self, arg_idx: int, src_node: Node, out_idx: int | None = None) -> None:
        """Makes an argument one of the targets of another node, which need not be inserted yet."""
        require("src_node", src_node, Node)
        require("out_idx", out_idx, int, type(None))
        if src_node._session and self._session:
            src_node._items()
            if src_node.get_symbol_tree() != self.get_symbol_tree():
                raise EditError(f"{src_node._label()} is not in the tree of {self._label()}")
        targets = src_node.get_targets()
        if not (len(targets) == 1 if out_idx is None else 0 <= out_idx < len(targets)):
            raise EditError(
                f"{src_node._label()} has {len(targets)} targets: give out_idx below that"
            )
        self.set_arg(arg_idx, targets[out_idx or 0])

    @property
    def _placed(self) -> Session:
        if self._session is None:
            raise EditError(f"{self._label()} has not been inserted")
        return self._session

    @property
    def _core(self) -> Core:
        return self._placed.core

    @property
    def _detached(self) -> _Call:
        if self._call is None:
            raise ArgumentTypeError("make a node with one of the `Node.create_` methods")
        return self._call

    def _is_alive(self) -> bool:
        return self._session is not None and self._core.is_alive(self._id)

    def _label(self) -> str:
        if self._session:
            return self._core.label(self._id)
        return f"the new node `{self._detached.name or type(self._detached.callee).__name__}`"

    def _items(self) -> list[int]:
        """Its own item, and the same one in each of the other instances that has it."""
        if not self._core.is_alive(self._id):
            raise EditError(f"{self._label()} has been erased or replaced")
        others = (self._core.counterpart(self._id, peer) for peer in self._peers)
        return [self._id, *(item for item in others if item is not None)]

    def _remember(self) -> None:
        """Keeps what a script may still ask of a node that is about to go."""
        self._call = _Call(
            self.get_node_type(), None, "", self.get_targets(), self.get_args(), self.get_kwargs()
        )
        self._placed.on_undo(lambda: setattr(self, "_call", None))

    def _drafts(self, session: Session) -> Iterator[Draft]:
        """The node as the core takes it, once for each instance that it goes into."""
        if self._session is not None:
            raise EditError(f"{self._label()} has been inserted already")
        call = self._detached
        operands = self._operands()
        for callee in separate_copies(call.callee):
            yield Draft(
                text_of("") if call.type is NodeType.Input else session.supply(callee),
                call.name,
                [str(target) for target in call.targets],
                [session.supply_value(value) for _, value in operands],
                [key for key, _ in operands],
                call.type is not NodeType.Tree,
                call.type is NodeType.Input,
            )

    def _takes_over(self, old: Node, attribute: str) -> bool:
        """Whether it is the same call as `old`, of a layer that is to have the same attribute."""
        is_same = self.get_targets() == old.get_targets() and self._operands() == old._operands()
        return self._session is None and self._detached.name == attribute and is_same

    def _place(self, beside: Node, item: int) -> None:
        if self._session is not None:
            raise EditError(f"{self._label()} is given twice")
        session, state = beside._placed, dict(vars(self))
        self._session, self._id, self._peers, self._call = session, item, beside._peers, None
        session.nodes[item, self._peers] = self
        session.on_undo(lambda: setattr(self, "__dict__", state))


def node_for(session: Session, item: int, peers: tuple[int, ...] = ()) -> Node:
    """The one handle on an item, so that nodes compare and hash by identity."""
    node: Node | None = session.nodes.get((item, peers))
    if node is None:
        node = session.nodes[item, peers] = Node()
        node._session, node._id, node._peers = session, item, peers
    return node


def separate_copies(callee: Any) -> Iterator[Any]:
    """The callee again and again; a layer with weights gets its own each time, as source would."""
    yield callee
    framework = None if isinstance(callee, type) else framework_of(callee)
    has_weights = framework and isinstance(callee, framework.base) and framework.tensors(callee)
    while True:
        yield copy.deepcopy(callee) if has_weights else callee


def _draft(
    kind: NodeType,
    callee: Any,
    name: str,
    targets: Sequence[ScopedValue | str],
    args: Sequence[ScopedValue] | None,
    kwargs: dict[str, ScopedValue] | None,
) -> Node:
    require_each("targets", targets, ScopedValue, str)
    require_each("args", [] if args is None else args, ScopedValue)
    require("kwargs", kwargs, dict, type(None))
    require_each("the keys of kwargs", list(kwargs or {}), str)
    require_each("the values of kwargs", list((kwargs or {}).values()), ScopedValue)
    node = Node()
    node._call = _Call(
        kind, callee, name, list(map(as_value, targets)), list(args or ()), dict(kwargs or {})
    )
    return node


def table_of(nodes: Iterable[Node]) -> str:
    rows = []
    for node in nodes:
        keywords = [f"{name}={value}" for name, value in node.get_kwargs().items()]
        lists: list[Iterable[object]] = [
            node.get_targets(),
            [*node.get_args(), *keywords],
            [each.get_name() for each in node.get_inputs()],
            [each.get_name() for each in node.get_users()],
        ]
        cells = [", ".join(map(str, values)) for values in lists]
        rows.append([str(node.get_node_type()), node.get_name(), *cells])
    return table(["type", "name", "targets", "arguments", "inputs", "users"], rows)
