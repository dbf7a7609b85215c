#include "ir/values/evaluator.h"

#include "ir/values/classes.h"
#include "ir/values/effects.h"
#include "ir/values/follow/accesses.h"
#include "ir/values/follow/callers.h"
#include "ir/values/follow/follower.h"
#include "ir/values/follow/module_accesses.h"
#include "ir/values/infer/annotations.h"
#include "ir/values/infer/calls.h"
#include "ir/values/infer/demands.h"
#include "ir/values/infer/expressions.h"
#include "ir/values/infer/imports.h"
#include "ir/values/infer/variables.h"

namespace irtool {
namespace {

Uses FindUses(Evaluator& evaluator, Ref start, Sharing sharing) {
  Follower follower(evaluator, sharing);
  follower.Start(start);
  return follower.Run();
}

}  // namespace

Answer Evaluator::AnswerTo(const Question& question) {
  const Ref ref = question.ref;
  const auto role = static_cast<Object::Role>(question.index);
  if (is_glance_ && (question.about == About::kUses || question.about == About::kCalls))
    return {.uses = {{Use::How::kEscape, ref}}};
  if (is_glance_ && (question.about == About::kPatch || question.about == About::kReflectiveReads ||
                     question.about == About::kReflectiveStores))
    return {};
  if (is_glance_ && question.about == About::kDemand) return {{sort::kLost}};
  switch (question.about) {
    case About::kExpression:
      return {evaluate::Made(*this, ref)};
    case About::kTarget:
      return {evaluate::Target(*this, ref)};
    case About::kDefinition:
      return {evaluate::DefinedBy(*this, ref, DefinitionId{question.index})};
    case About::kVariable: {
      Value all;
      for (const NodeId binding : ref.module->names().VariableOf(ref.node)->bindings)
        all.Join(Ask(About::kTarget, ref.At(binding)));
      return {std::move(all)};
    }
    case About::kAdded:
      return {evaluate::AddedTo(*this, ref)};
    case About::kType:
      return {evaluate::Type(*this, ref)};
    case About::kResult:
      return {evaluate::Result(*this, ref)};
    case About::kMember:
      return {evaluate::Member(*this, ref, role, question.name)};
    case About::kGlobal:
      return {evaluate::Global(*this, *ref.module, question.name)};
    case About::kPatch:
      return {evaluate::Patch(*this, *ref.module, question.name)};
    case About::kDemand:
      return {evaluate::DemandOnBinding(*this, ref)};
    case About::kUses:
      return {.uses = FindUses(*this, ref, static_cast<Sharing>(question.index))};
    case About::kCalls:
      return {.uses = evaluate::Calls(*this, ref)};
    case About::kInstances:
      return {.uses = evaluate::Instances(*this, ref)};
    case About::kFamily:
      return {.uses = evaluate::FamilyOf(*this, ref, role)};
    case About::kReflectiveReads:
    case About::kReflectiveStores: {
      const Mention mention =
          question.about == About::kReflectiveReads ? Mention::kRead : Mention::kStore;
      return {.uses = ref.node != kNoNode
                          ? evaluate::Reflections(*this, ref, role, mention)
                          : evaluate::ModuleReflections(*this, *ref.module, mention)};
    }
    case About::kImporters:
      return {.uses = evaluate::Importers(*this, *ref.module, question.name)};
    case About::kEffects:
      break;
  }
  return {.effects = evaluate::EffectsOf(*this, ref.At(ref.tree().Last(ref.node)))};
}

}  // namespace irtool
