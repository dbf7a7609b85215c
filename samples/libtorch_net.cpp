// A LibTorch network. libtorch_net.py is the same one in Python, and gives the same graph.
#include <torch/torch.h>

namespace nn = torch::nn;

nn::Conv2d conv3x3(int64_t in, int64_t out, int64_t stride) {
  return nn::Conv2d(nn::Conv2dOptions(in, out, 3).stride(stride).padding(1).bias(false));
}

struct BlockImpl : nn::Module {
  BlockImpl(int64_t in, int64_t out, int64_t stride) {
    conv = register_module("conv", conv3x3(in, out, stride));
    norm = register_module("norm", nn::BatchNorm2d(out));
    if (stride != 1) shortcut = register_module("shortcut", conv3x3(in, out, stride));
  }

  torch::Tensor forward(const torch::Tensor& x) {
    const auto skipped = shortcut.is_empty() ? x : shortcut(x);
    return torch::relu(norm(conv(x)) + skipped);
  }

  nn::Conv2d conv{nullptr}, shortcut{nullptr};
  nn::BatchNorm2d norm{nullptr};
};
TORCH_MODULE(Block);

struct NetImpl : nn::Module {
  explicit NetImpl(int64_t classes = 10)
      : stem(conv3x3(3, 16, 1), nn::ReLU()), drop(0.1), head_(64, classes) {
    int64_t width = 16;
    for (const int64_t stride : {1, 2, 2}) {
      blocks->push_back(Block(width, width * stride, stride));
      width *= stride;
    }
    register_module("stem", stem);
    register_module("blocks", blocks);
    register_module("drop", drop);
    register_module("head", head_);
  }

  torch::Tensor forward(torch::Tensor x) {
    x = stem->forward(x);
    for (const auto& block : *blocks) x = block->as<Block>()->forward(x);
    x = x.mean({2, 3});
    if (is_training()) x = drop(x);
    return head_(x);
  }

  nn::Sequential stem;
  nn::ModuleList blocks;
  nn::Dropout drop;
  nn::Linear head_;
};
TORCH_MODULE(Net);
