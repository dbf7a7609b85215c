// The ways in which people write LibTorch networks. twins.py has each in Python.
#include <torch/torch.h>

using namespace torch;
using namespace torch::indexing;
namespace F = nn::functional;

constexpr int kWidth = 8;

struct LoopsImpl : nn::Module {
  LoopsImpl() {
    for (int i = 0; i < 2; i++) {
      down.push_back(register_module("down" + std::to_string(i), nn::Linear(kWidth, kWidth / 2)));
    }
    int made = 0;
    while (made++ < 2) up->push_back(nn::Linear(made, 4));
    mixed->push_back(nn::Linear(4, 4));
    mixed->push_back(nn::Tanh());
    register_module("up", up);
    register_module("mixed", mixed);
  }

  Tensor forward(Tensor x) {
    std::vector<Tensor> skips;
    for (auto it = down.begin(); it != down.end(); ++it) {
      x = (*it)->forward(x);
      skips.push_back(x);
    }
    std::reverse(skips.begin(), skips.end());
    for (size_t i = 0; i < up->size(); ++i)
      x = up[i]->as<nn::Linear>()->forward(cat({x, skips[i]}));
    for (const auto& layer : *mixed) {
      if (auto* linear = layer->as<nn::Linear>()) x = linear->forward(x);
    }
    for (int i = 3; i > 0; --i) x = x * 2;
    return x;
  }

  std::vector<nn::Linear> down;
  nn::ModuleList up, mixed;
};
TORCH_MODULE(Loops);

struct Branches : nn::Cloneable<Branches> {
  Branches(int kind, bool gated) : kind(kind), gated(gated) { reset(); }
  Branches() : Branches(1, false) {}

  void reset() override {
    gate = gated ? register_module("gate", nn::Sigmoid()) : nullptr;
    switch (kind) {
      case 0:
      case 1:
        act = nn::AnyModule(register_module("act", nn::ReLU()));
        break;
      default:
        act = nn::AnyModule(register_module("act", nn::GELU()));
    }
  }

  Tensor forward(Tensor x) {
    TORCH_CHECK(x.dim() == 2, "a matrix, not ", x.sizes());
    if (x.size(0) > 4) {
      return x.sum();
    } else if (x.max().item<float>() > 0) {
      auto x2 = act.forward(x);
      x += x2;
    } else {
      const Tensor x = torch::ones({1});
    }
    if (gate) x = gate(x);
    return x;
  }

  int kind;
  bool gated;
  nn::Sigmoid gate = nullptr;
  nn::AnyModule act;
};

nn::Conv1dOptions options(int64_t in, int64_t stride = 1) {
  auto chosen = nn::Conv1dOptions(in, 4, 3);
  chosen.stride(stride);
  return chosen;
}

struct Values : nn::Module {
  std::tuple<Tensor, Tensor> halves(const Tensor& x) {
    return {x.index({Slice(), Slice(None, 2)}), x.index({"...", 0})};
  }

  std::vector<Tensor> forward(Tensor x) {
    auto [left, right] = halves(conv(x));
    Tensor state;
    std::tie(left, state) = gru->forward(left);
    const auto scaled = [&](const Tensor& in) { return in * right; };
    x = F::softmax(scaled(left), F::SoftmaxFuncOptions(1)) + torch::zeros({1}, x.options());
    return {x, std::get<0>(state.max(0))};
  }

  nn::Conv1d conv = register_module("conv", nn::Conv1d(options(2).bias(false)));
  nn::GRU gru = register_module("gru", nn::GRU(nn::GRUOptions(2, 2).batch_first(true)));
};

struct Crossed : nn::Module {
  Crossed() {
    first = register_module("second", nn::Linear(1, 2));
    register_module("step", second);
  }
  Tensor step(Tensor x) { return second(x); }
  Tensor forward(Tensor x) { return step(first(x)); }
  nn::Linear first{nullptr}, second{2, 3};
};

struct Heads {
  Tensor policy, value;
};

struct Writes : nn::Module {
  Heads forward(Tensor x) {
    for (size_t i = 0; i + 1 < layers.size(); i++) x = layers[i](x);
    x.mul_(2).add_(x.exp());
    Tensor sum = torch::empty({2});
    torch::add_out(sum, x, x);
    sum.slice(0, 1).copy_(x);
    Heads heads;
    do {
      heads.policy = layers.back()(sum);
    } while (false);
    heads.value = heads.policy.max();
    return heads;
  }
  std::vector<nn::Linear> layers{nn::Linear(1, 2), nn::Linear(2, 3), nn::Linear(3, 4)};
};

struct Settings {
  int width = 4;
  double rate = 0.25;
};

struct Base : nn::Module {
  explicit Base(const Settings& settings)
      : drop(register_module("drop", nn::Dropout(settings.rate))) {}
  virtual Tensor mix(Tensor x) = 0;
  Tensor forward(Tensor x) { return drop(mix(x)); }
  nn::Dropout drop;
};

struct Gate : Base {
  static const int kExpansion = 2;
  explicit Gate(int width) : Base({width}) {}
  Tensor mix(Tensor x) override { return x * x.sigmoid(); }
};

namespace models {

template <typename Block>
struct Stack : nn::Module {
  explicit Stack(std::vector<int> depths) {
    for (const auto stage : c10::irange(depths.size())) {
      for (int i = 0; i < depths[stage]; ++i) body->push_back(Block(Block::kExpansion * (i + 1)));
    }
    register_module("body", body);
    head = register_module("head", std::make_shared<Block>(1));
  }
  Tensor forward(Tensor x) { return head->forward(body->forward(x)); }
  nn::Sequential body;
  std::shared_ptr<Block> head;
};

}  // namespace models

nn::Sequential classifier() {
  nn::Sequential layers({{"flat", nn::Flatten()}, {"fc", nn::Linear(4, 2)}});
  layers->push_back("out", nn::LogSoftmax(1));
  return layers;
}
