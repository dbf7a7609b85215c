// The logic that rows name. Each says whether its row applies, and may change what the site does.
#pragma once

#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {

inline constexpr std::string_view kResize = "@mindspore.ops.ResizeBilinearV2";

// In mindspore/layers.cc.
bool ResizeOperator(Site& site);
bool StoredResizeOperator(Site& site);
bool ResizeLayer(Site& site);
bool MatMulLayer(Site& site);
bool RangeLayer(Site& site);
bool NormLayer(Site& site);
bool OneHotLayer(Site& site);
bool ClipByNormLayer(Site& site);
bool KeepRate(Site& site);
bool DefaultInitialisers(Site& site);
bool IsBuiltElsewhere(Site& site);

// In mindspore/operators.cc.
bool NumberFirst(Site& site);
bool IntegerDivide(Site& site);
bool NarrowIndices(Site& site);
bool OldInterpolate(Site& site);

// In mindspore/datasets.cc.
bool MayGetPicture(Site& site);
bool IsNotCalled(Site& site);
bool ComposeIsCalled(Site& site);
bool ArrayComposeIsCalled(Site& site);
bool ColumnOrder(Site& site);

// In mindspore/context.cc.
bool WarnsOfOptions(Site& site);
bool SetDevice(Site& site);
bool IsReachedByAttribute(Site& site);
bool IsTransformerModule(Site& site);

// In subclasses.cc.
bool SkipsBaseInit(Site& site);

// In libraries/logic.cc.
bool DoubtRareModes(Site& site);
bool DoubtClassAttribute(Site& site);
bool AsksOnlyForVersion(Site& site);
bool ReadsColoursAsText(Site& site);
bool HasFloatBound(Site& site);
bool SamplesSet(Site& site);
bool KeepLibrosaDefaults(Site& site);

// In torch/logic.cc.
bool Pretrained(Site& site);
bool UrlOfWeights(Site& site);
bool LegacyReduction(Site& site);
bool VerboseByPosition(Site& site);
bool ImplicitSoftmaxAxis(Site& site);
bool ImplicitLayerAxis(Site& site);
bool ExplicitCorners(Site& site);
bool InclusiveRange(Site& site);
bool RankTolerance(Site& site);
bool IsTestedFor(Site& site);
bool WeightNorm(Site& site);
bool IntegerQuotient(Site& site);
bool IsOfSampler(Site& site);
bool IsSuperCall(Site& site);
bool Uint8Mask(Site& site);
bool IsTensorMethod(Site& site);
bool ScalarFirst(Site& site);

// In torch/loading.cc.
bool LoadsObjects(Site& site);

// In torch/values.cc.
bool ViewOutOfOrder(Site& site);
bool FractionalBounds(Site& site);
bool LengthsMayBeOnCard(Site& site);
bool MayFillWithInteger(Site& site);
bool IntegerBetas(Site& site);
bool JitterIsCalled(Site& site);

// In torch/legacy_function.cc.
bool InstanceFunction(Site& site);

// In torch/spectra.cc.
bool OldFft(Site& site);
bool RealStft(Site& site);
bool RealIstft(Site& site);

// In torch/linalg.cc.
bool Solve(Site& site);
bool LeastSquares(Site& site);
bool Svd(Site& site);
bool ChainMatmul(Site& site);

}  // namespace irtool::upgrade
