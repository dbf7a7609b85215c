"""`get_network()`: a copy of every layer's shell, with the edits in it and the tensors shared."""

from __future__ import annotations

from collections import defaultdict
from types import ModuleType
from typing import Any, NamedTuple

from irtool import _core
from irtool._editing.carrying import Carrier
from irtool._editing.graft import Patch
from irtool._editing.live import LiveObjects
from irtool._errors import EditError
from irtool._stored import make_class


class _Graft(NamedTuple):
    """As in `rewrite/network/plan.h`."""

    instance: int
    function: int
    text: str
    line: int
    class_name: str
    bound: bool
    names: dict[str, int]
    redirects: list[tuple[str, int]]
    held: list[tuple[list[str], str, int]]


class Rebuild:
    def __init__(self, live: LiveObjects, session: _core.Session | None) -> None:
        """Without a session, it makes plain copies."""
        self._live = live
        self._framework = live.framework
        rows, children, setups = session.plan() if session else ([], {}, [])
        self._setups = [(live.objects[layer], live.objects[function]) for layer, function in setups]
        self._is_plain = session is None
        self._grafts = [_Graft(*row) for row in rows]
        self._children = {id(live.objects[key]): placed for key, placed in children.items()}
        self._by_instance: dict[int, list[int]] = defaultdict(list)
        for index, graft in enumerate(self._grafts):
            self._by_instance[id(live.objects[graft.instance])].append(index)
        self._original = live.registered
        self._changed = {
            *self._children,
            *(id(layer) for layer, _ in self._setups),
            *(id(live.objects[key]) for key in live.evaluated),
            *(id(live.objects[graft.instance]) for graft in self._grafts),
        }
        # What a plain list or a closure gets in place of a layer whose slot was edited.
        self._edited_slots = {
            id(live.objects[original]): (key, wrapper)
            for placed in children.values()
            for _, key, original, wrapper in reversed(placed)
            if original and (key != original or wrapper >= 0)
        }
        self._carrier = Carrier(live, self._new_layer, self._holds_edit)
        self.ties = live.framework.ties()
        self._classes: dict[object, type] = {}
        self._copies: dict[tuple[int, int], Any] = {}
        self._shells: dict[int, list[Any]] = {}
        self._adopted: list[tuple[Any, Any]] = []  # Each inserted layer, after its parent.
        self._pending: list[tuple[Any, Any, list[int]]] = []

    def run(self, root: Any) -> Any:
        for key, (text, around) in self._live.evaluated.items():
            if isinstance(self._live.objects[key], self._framework.base):
                self._framework.fit(self._live.objects[key], text, around)
        network = self._copy(root, is_root=not self._is_plain)
        for shell, original, _ in self._pending:
            self._fill(shell, original)
            self.ties.add_layer(shell, original)
        for shell, _, indices in self._pending:
            for index in indices:
                for holder, name, key in self._grafts[index].held:
                    self._attach(shell, holder, name, self._live.objects[key])
        if root is self._live.root:
            self._require_all_copied()
        for parent, layer in self._adopted:
            self._take_training_flag(parent, layer)
        if any(self._framework.has_state(layer) for _, layer in self._adopted):
            self._framework.name_parameters(network, self._live.root)
        for shell, original, _ in self._pending:
            self._framework.finish(
                shell, original, id(original) in self._changed, self._carrier.carry
            )
        if self._setups:
            self._set_up(network)
        return network

    def _set_up(self, network: Any) -> None:
        """Inner layers first. A parameter that this freezes or thaws becomes the network's own."""
        framework = self._framework
        parameters = [(each, each.requires_grad) for each in framework.parameters(network)]
        order = {id(layer): index for index, layer in enumerate(framework.layers(network))}
        calls = [
            (shell, function)
            for layer, function in self._setups
            for shell in self._shells.get(id(layer), ())
            if id(shell) in order
        ]
        try:
            for shell, function in sorted(calls, key=lambda call: -order[id(call[0])]):
                function(shell)
            changed = {id(p): p for p, trained in parameters if p.requires_grad != trained}
            aliases = {key: framework.alias(p, p.requires_grad) for key, p in changed.items()}
        finally:
            for parameter, trained in parameters:
                if parameter.requires_grad != trained:
                    parameter.requires_grad = trained
        framework.exchange(network, aliases)
        for key, alias in aliases.items():
            self.ties.add_alias(alias, changed[key])

    def _require_all_copied(self) -> None:
        for graft in self._grafts:
            layer = self._live.objects[graft.instance]
            is_held = id(layer) in self._shells or id(layer) in self._original
            if graft.instance and not is_held:
                raise EditError(
                    f"the network does not hold the `{type(layer).__name__}` whose function at "
                    f"line {graft.line} was edited, so a copy of it would not have the edit"
                )
        for key, wrapper in self._edited_slots.values():
            layer = self._live.objects[key]
            if wrapper >= 0 and id(layer) not in self._original and id(layer) not in self._shells:
                raise EditError(
                    f"the network does not hold the `{type(layer).__name__}` that was edited, "
                    "so a copy of it would not have the edit"
                )

    def _copy(self, layer: Any, wrapper: int = -1, is_root: bool = False) -> Any:
        """The layer's new shell, which is filled later. One that a script made is used as it is."""
        key = (id(layer), wrapper)
        if key not in self._copies:
            inside = (id(each) for each in self._framework.layers(layer))
            if (
                wrapper < 0
                and not (self._is_plain or self._setups)
                and id(layer) not in self._original
                and not any(each in self._original or each in self._changed for each in inside)
            ):
                return layer
            if wrapper < 0 and self._framework.is_scripted(layer) and not self._holds_edit(layer):
                return layer
            indices = self._by_instance.get(id(layer), [])
            if self._framework.is_scripted(layer):
                raise EditError("TorchScript runs a layer that was edited, and would skip the edit")
            cls = type(layer)
            if is_root or indices:
                cls = self._class_for(cls, indices)
            if wrapper >= 0:
                cls = self._class_for(cls, [wrapper])
            self._copies[key] = self._framework.new_shell(cls)
            self._shells.setdefault(id(layer), []).append(self._copies[key])
            self._pending.append(
                (self._copies[key], layer, [*indices, wrapper] if wrapper >= 0 else indices)
            )
        return self._copies[key]

    def _class_for(self, base: type, indices: list[int]) -> type:
        """Instances whose edits are equal share one class."""
        patches: list[Patch] = []
        originals = []
        for index in indices:
            graft = self._grafts[index]
            function = self._live.function(graft.function)
            names = {each: self._live.objects[key] for each, key in graft.names.items()}
            modules = {k: v.__name__ for k, v in names.items() if isinstance(v, ModuleType)}
            patches.append(
                {
                    "kind": ("method" if graft.bound else "function")
                    if graft.instance
                    else "wrapper",
                    "module": function.__module__ if function else None,
                    "qualname": function.__qualname__ if function else "",
                    "text": graft.text,
                    "line": graft.line,
                    "class_name": graft.class_name,
                    "objects": {k: v for k, v in names.items() if k not in modules},
                    "modules": modules,
                    "calls": {each: indices.index(target) for each, target in graft.redirects},
                }
            )
            originals.append(self._live.objects[graft.function])
        grafts = [self._grafts[index] for index in indices]
        key = (base, *((g.function, g.text, *g.names.items()) for g in grafts))
        if key not in self._classes:
            self._classes[key] = make_class(base, patches, originals)
        return self._classes[key]

    def _fill(self, shell: Any, original: Any) -> None:
        framework = self._framework
        state = vars(shell)
        own = {name: state[name] for name in framework.own_state if name in state}
        state.update(vars(original))
        for name in framework.own_state:
            state.pop(name, None)
        # This loop is most of the time that `get_network` takes.
        constants = self._carrier.constants
        for name, value in [item for item in state.items() if type(item[1]) not in constants]:
            if name in framework.tables:
                state[name] = value.copy()
            else:
                state[name] = self._carrier.carry(value)
        state.update(own)
        old = framework.children(original)
        children = vars(shell)[framework.registry] = type(old)()
        if id(original) not in self._children:
            for name, child in old.items():
                children[name] = None if child is None else self._copy(child)
            return
        for name, key, before, wrapper in self._children[id(original)]:
            child = self._live.objects[key]
            children[name] = None if child is None else self._copy(child, wrapper)
            if key != before:
                self._adopted.append((original, child))

    def _new_layer(self, layer: Any) -> Any:
        """What an attribute or a closure gets in its place."""
        key, wrapper = self._edited_slots.get(id(layer), (0, -1))
        return self._copy(self._live.objects[key] if key else layer, wrapper)

    def _holds_edit(self, layer: Any) -> bool:
        inside = (id(each) for each in self._framework.layers(layer))
        return any(each in self._changed or each in self._edited_slots for each in inside)

    def _attach(self, shell: Any, holder: list[str], name: str, value: Any) -> None:
        framework = self._framework
        owner = shell
        for key in holder:
            owner = framework.children(owner).get(key, getattr(owner, key, None))
        if not isinstance(value, framework.base):
            setattr(owner, name, value)
            return
        known = len(self._pending)
        framework.children(owner)[name] = self._copy(value)
        while known < len(self._pending):
            self._fill(*self._pending[known][:2])
            known += 1
        self._adopted.append((shell, value))

    def _take_training_flag(self, parent: Any, layer: Any) -> None:
        added = {
            id(each): each
            for each in self._framework.layers(layer)
            if id(each) not in self._original
        }
        for identity, each in added.items():
            for shell in self._shells.get(identity, [each]):
                self._framework.set_training(shell, parent)
