// What Python's syntax and protocols do, as functions of the machine. Any of them may throw Raised.
#pragma once

#include "ir/interpreter/paths.h"

namespace irtool::interpreter {

// statements.cc
Outcome RunBlock(Machine& m, Frame& frame, NodeId block);
Outcome Execute(Machine& m, Frame& frame, NodeId statement);
void Assign(Machine& m, Frame& frame, NodeId target, Datum value);
// Makes unknown all that a statement, which was not followed to its end, binds or may change.
Datum GiveUp(Machine& m, Frame& frame, NodeId statement);
// Runs `yes` or `no`, or both, by a test. `place` is as for Fork.
Outcome Branch(Machine& m, Frame& frame, NodeId place, NodeId test,
               const std::function<Outcome()>& yes, const std::function<Outcome()>& no);

// loops.cc
Outcome RunFor(Machine& m, Frame& frame, NodeId loop);
Outcome RunWhile(Machine& m, Frame& frame, NodeId loop);
Datum Comprehend(Machine& m, Frame& frame, NodeId comprehension);
// The clauses of a comprehension, from this one on.
Outcome RunClauses(Machine& m, Frame& frame, NodeId clause, Datum result);
// A `yield` or `yield from`. Only one that is a statement's whole value can make the frame wait.
Outcome Yield(Machine& m, Frame& frame, NodeId expression, bool may_wait);

// handlers.cc
Outcome RunTry(Machine& m, Frame& frame, NodeId statement);
Outcome RunWith(Machine& m, Frame& frame, NodeId item);
Datum NewError(Machine& m, std::string_view name, std::string_view message);
[[noreturn]] void Raise(Machine& m, std::string_view name, std::string_view message);
// What is there of a datum that may be absent. Where it is not, that raises.
Datum Present(Machine& m, Datum datum, std::string_view error, std::string_view message);
// Such as "KeyError: depth".
std::string DescribeError(Machine& m, Datum exception);

// patterns.cc
Outcome RunMatch(Machine& m, Frame& frame, NodeId statement);

// variables.cc
Datum Load(Machine& m, Frame& frame, Name name);
// Absent deletes it.
void Store(Machine& m, Frame& frame, Name name, Datum value);
Datum Builtin(Machine& m, std::string_view name);

// expressions.cc
Datum Evaluate(Machine& m, Frame& frame, NodeId expression);
// Those of a call, or the bases and keywords of a class.
Arguments EvaluateArguments(Machine& m, Frame& frame, NodeId first);
void SetSite(Machine& m, const Frame& frame, NodeId id);

// literals.cc
Datum Constant(Machine& m, Frame& frame, NodeId id);
Datum JoinedString(Machine& m, Frame& frame, NodeId id);
// Evaluates an expression's text in a frame.
Datum EvaluateText(Machine& m, Frame& frame, const std::string& text);

// calls.cc
Datum Call(Machine& m, Datum callee, Arguments arguments);
// Likewise, without asking the observer.
Datum Invoke(Machine& m, Datum callee, Arguments arguments);
Datum CallMethod(Machine& m, Datum receiver, Name name, Arguments arguments);
Datum NewMethod(Machine& m, Datum function, Datum self);
Datum NewFunction(Machine& m, Frame& frame, NodeId definition);
// The same code, closure and defaults, with no attribute.
Datum Twin(Machine& m, Datum function);
Datum Decorate(Machine& m, Frame& frame, NodeId definition, const std::function<Datum()>& define);

// classes.cc
Datum DefineClass(Machine& m, Frame& frame, NodeId definition);
Datum MakeClass(Machine& m, Object* metaclass, Name name, const Data& bases, Object* members,
                const Arguments& keywords);
Datum Instantiate(Machine& m, Object* cls, const Arguments& arguments);
bool Derives(const Object* cls, Object* base);
std::optional<bool> IsInstance(Machine& m, Datum datum, Datum type);
std::optional<bool> IsSubclass(Machine& m, Datum cls, Datum type);
// With its module's name, as in "torch.nn.Linear".
std::string DottedNameOf(Machine& m, Datum definition);

// attributes.cc
// Each `Find` may give a datum that is, or may be, absent.
Datum FindInClass(Machine& m, const Object* cls, Name name, size_t from = 0);
Datum FindAttribute(Machine& m, Datum owner, Name name);
// As `object.__getattribute__` does.
Datum FindPlainly(Machine& m, Datum owner, Name name);
Datum GetAttribute(Machine& m, Datum owner, Name name);
// An absent value deletes it.
void SetAttribute(Machine& m, Datum owner, Datum name, Datum value);
void SetPlainly(Machine& m, Datum owner, Datum name, Datum value);
// What reading a class member gives. `instance` is absent if it is read from the class.
Datum BindTo(Machine& m, Datum member, Datum instance, Object* cls);
// A special method that the class, and not the interpreter itself, has: bound, or else absent.
Datum Override(Machine& m, Datum owner, std::string_view name);

// operators.cc
std::string SignText(Variant sign);
std::optional<bool> Truth(Machine& m, Datum datum);
Datum Unary(Machine& m, Variant sign, Datum operand);
// Comparisons too.
Datum Binary(Machine& m, Datum left, Variant sign, Datum right, bool is_in_place = false);
std::optional<bool> Equal(Machine& m, Datum a, Datum b);

// arithmetic.cc. Both give absent for operands that are not the interpreter's own.
Datum Calculate(Machine& m, Datum left, Variant sign, Datum right);
Datum CompareData(Machine& m, Datum left, Variant sign, Datum right);

// subscripts.cc. The `Own` ones pass over a subclass's methods.
Datum GetItem(Machine& m, Datum owner, Datum key);
Datum GetOwnItem(Machine& m, Datum owner, Datum key);
// An absent value deletes it.
void SetItem(Machine& m, Datum owner, Datum key, Datum value);
void SetOwnItem(Machine& m, Datum owner, Datum key, Datum value);
Datum FindEntry(Machine& m, Object* dict, Datum key);
Datum Length(Machine& m, Datum datum);
Datum OwnLength(Machine& m, Datum datum);
Datum Contains(Machine& m, Datum container, Datum item);
Datum OwnContains(Machine& m, Datum container, Datum item);
void Update(Machine& m, Datum dict, Datum other);

// iteration.cc
// With no item, it is at its end, or else `rest` may still come.
struct Step {
  Datum item;  // It may be absent, and is then skipped.
  Data rest;
};
Datum Iterate(Machine& m, Datum iterable);
Datum IterateOwn(Machine& m, Datum iterable);
Step Advance(Machine& m, Datum iterator);
Step Resume(Machine& m, Object* generator, Datum sent, Datum thrown);
Items Collect(Machine& m, Datum iterable);
Datum NewGenerator(Machine& m, Frame& frame);

// unknowns.cc
Datum Operate(Machine& m, const Operation& operation);
// A name of a library, or what stands in for it.
Datum LibraryName(Machine& m, const std::string& dotted);
// Whether it is, or comes from, a library that leaves what it is given as it is.
bool IsFromKnownLibrary(Machine& m, Datum datum);
// Whether a name of a library is known to be a function, a class or a dtype.
bool IsSurelyThere(Datum name);
// A class of which only the name is known.
Object* OpaqueClass(Machine& m, const std::string& dotted, const Data& bases);

// modules.cc
// Runs the file as an import would, after its packages.
Object* ModuleOf(Machine& m, Module& file);
// One that runs nothing, for code whose variables the observer knows.
Object* EmptyModule(Machine& m, Module& file);
// The stem of a module whose source is followed, or else its dotted name. Empty if there is none.
std::string LocateModule(Machine& m, const Module& importer, std::string_view name);
// By what LocateModule gave.
Datum ModuleAt(Machine& m, const std::string& place);
// Null if library/ has no such module.
Object* StandIn(Machine& m, std::string_view module);
Datum StandIn(Machine& m, std::string_view module, std::string_view name);

// imports.cc
Datum ImportModule(Machine& m, const Module& importer, std::string_view name);
void RunImport(Machine& m, Frame& frame, NodeId statement);
// An import that only type checkers run still says where a name comes from.
void DeclareImport(Machine& m, Frame& frame, NodeId statement);
Datum ImportedBy(Machine& m, Frame& frame, NodeId alias);
// Absent if it has no such variable, nor takes one with `*`.
Datum FindGlobal(Machine& m, Object* module, Name name);
Datum FindInModule(Machine& m, Object* module, Name name);

// deferring.cc
void RunModule(Machine& m, Object* module);
Datum Defer(Machine& m, Frame& frame, NodeId code);
// Whether a statement at the top of a file is dealt with, as by putting it off.
bool PutsOff(Machine& m, Frame& frame, NodeId statement);
Datum Force(Machine& m, Datum datum);
// Runs all that would have filled a container as its package was imported. False if that has run.
bool FillRegistry(Machine& m, Object* container);

// builtins/
// Makes the built-in classes. Then the natives of each stand-in are added as it is loaded.
void DefineNatives(Machine& m);
void AddNatives(Machine& m, Object* module);
Datum ToText(Machine& m, Datum datum, bool is_quoted);
Datum Format(Machine& m, Datum datum, std::string_view specification);
// A constant, or a container of them, as Python would write it. Empty for anything else.
std::string LiteralOf(Machine& m, Datum datum);
std::vector<std::string_view> Characters(std::string_view text);

}  // namespace irtool::interpreter
