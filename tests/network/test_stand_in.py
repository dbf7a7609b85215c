"""An edited network serves wherever the original did, and leaves the original alone."""

import copy
import pickle

import mindspore as ms
import numpy as np
import pytest
import torch
from irtool import SymbolTree


def same_function(network, what, wrapper="nn.Identity()"):
    tree = SymbolTree.create(network)
    for node in tree.find(what):
        tree.wrap(node, wrapper)
    return tree.get_network()


def llama(**settings):
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=20, num_hidden_layers=2, **sizes, **settings)
    return transformers.LlamaForCausalLM(config)


IDS = torch.arange(16).reshape(2, 8)


def test_trainer_gives_the_same_losses():
    from accelerate.utils.dataclasses import get_module_class_from_name
    from transformers import Trainer, TrainingArguments

    edited = same_function(llama(), "LlamaMLP")
    assert isinstance(
        edited.model.layers[1], get_module_class_from_name(edited, "LlamaDecoderLayer")
    )
    settings = TrainingArguments(
        "out",
        max_steps=3,
        logging_steps=1,
        label_smoothing_factor=0.1,
        gradient_checkpointing=True,
        save_strategy="no",
        report_to=[],
        use_cpu=True,
        disable_tqdm=True,
    )
    losses = []
    for model in (llama(), edited):
        trainer = Trainer(
            model, settings, train_dataset=[{"input_ids": i, "labels": i} for i in IDS]
        )
        trainer.train()
        losses.append([step["loss"] for step in trainer.state.log_history[:3]])
    assert losses[0] == losses[1]


def test_distributed_data_parallel_gives_the_same_losses(tmp_path):
    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/group", rank=0, world_size=1)
    losses = []
    try:
        for model in (llama(), same_function(llama(), torch.nn.Module)):
            parallel = torch.nn.parallel.DistributedDataParallel(model)
            optimizer = torch.optim.SGD(parallel.parameters(), 0.1)
            for _ in range(3):
                optimizer.zero_grad()
                (loss := parallel(IDS, labels=IDS).loss).backward()
                optimizer.step()
                losses.append(loss.item())
    finally:
        torch.distributed.destroy_process_group()
    assert losses[:3] == losses[3:]


@pytest.mark.parametrize("tied", [False, True])
def test_resizing_leaves_the_original(tied):
    original = llama(tie_word_embeddings=tied)
    before = original(IDS, labels=IDS)
    edited = same_function(original, "LlamaMLP")
    edited.resize_token_embeddings(24, mean_resizing=False)
    assert edited.config is edited.model.config is not original.config
    assert (edited.lm_head.weight is edited.model.embed_tokens.weight) == tied
    assert edited(IDS, labels=IDS).logits.shape[-1] == 24
    assert torch.equal(original(IDS, labels=IDS).logits, before.logits)
    assert original.model.embed_tokens.weight.shape[0] == original.config.vocab_size == 20


SETTINGS = """
class Settings:
    pass


class Mode:
    pass


FAST = Mode()
KNOWN = {}


class Part(nn.Cell):
    def __init_subclass__(cls):
        KNOWN[cls.__name__] = cls

    def construct(self, x):
        self.seen.append(x)
        return x


class Net(Part):
    def __init__(self):
        super().__init__()
        self.part, self.act, self.mode = Part(), nn.ReLU(), FAST
        self.settings = self.part.settings = Settings()
        self.settings.sizes = {"width": [4]}
        self.settings.seen = self.seen = self.part.seen = [0]

    def construct(self, x):
        self.part(x)
        return self.act(self.seen.pop()) * (self.mode is FAST)
"""


def test_settings_are_copied_and_stay_shared_within(fw):
    module = fw.module(SETTINGS)
    original = module.Net()
    edited = same_function(original, "nn.ReLU")
    assert fw.run(edited) == fw.run(original)
    edited.settings.sizes["width"].append(8)
    assert original.settings.sizes == {"width": [4]}
    assert edited.part.settings is edited.settings
    assert module.KNOWN["Net"] is module.Net
    for each in (edited, copy.deepcopy(edited), pickle.loads(pickle.dumps(edited))):
        assert type(each).__name__ == "Net"


@pytest.mark.parametrize(
    ("text", "dtype"),
    [("nn.Linear(4, 4)", torch.bfloat16), ("nn.Linear(4, 4, dtype=torch.float32)", torch.float32)],
)
def test_a_layer_from_text_takes_the_dtype_and_device_of_its_place(pt, text, dtype):
    network = pt.with_body("return self.b(self.relu(self.a(x)))").to("meta", torch.bfloat16)
    weight = same_function(network, "nn.ReLU", text).linear.weight
    assert (weight.dtype, weight.device.type) == (dtype, "meta")


def test_a_cell_from_text_takes_the_precision_of_its_place(mind):
    network = mind.with_body("return self.relu(self.a(x))").to_float(ms.float16)
    assert (
        same_function(network, "nn.ReLU", "nn.Dense(4, 4)")(ms.ops.ones((2, 4))).dtype == ms.float16
    )
    network = mind.with_body("return self.a(x)")
    for parameter in network.get_parameters():
        parameter.set_dtype(ms.float16)
    assert same_function(network, "nn.Dense", "nn.Dense(4, 4)").dense.weight.dtype == ms.float16


MIXED = """
def mix(x):
    return ops.matmul(ops.tanh(x), x.T @ x)


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.act = nn.ReLU()

    def inner(self, x):
        return self.act(self.fc(x))

    def construct(self, x):
        return self.inner(x) + 1


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.block = Block()
        self.rest = nn.SequentialCell(nn.Dense(4, 4), nn.BatchNorm1d(4), nn.ReLU(), Block())

    def construct(self, x):
        return mix(self.rest(self.block(x)))
"""


@pytest.mark.parametrize("level", ["O1", "O2", "O3"])
def test_mixed_precision_gives_the_same_losses(mind, level):
    x = ms.Tensor(np.random.default_rng(0).standard_normal((8, 4)), ms.float32)
    losses = []
    for what in (None, "nn.ReLU", "nn.Cell"):
        network = mind.build(MIXED)
        network = same_function(network, what) if what else network
        optimizer = ms.nn.SGD(network.trainable_params(), 0.001)
        model = ms.Model(
            network, ms.nn.MSELoss(), optimizer, amp_level=level, loss_scale_manager=None
        )
        step = model.train_network
        losses.append([float(step.set_train()(x, x)) for _ in range(2)])
    assert losses[0] == losses[1] == losses[2]
    assert np.isfinite(losses).all() and losses[0][0] != losses[0][1]


@pytest.mark.parametrize("what", ["nn.ReLU", "nn.Dense", "ops.tanh"])
def test_mixed_precision_keeps_the_edits(mind, what):
    def mixed(wrapper):
        network = same_function(mind.build(MIXED), what, wrapper)
        exact = mind.run(network)
        return exact, mind.run(ms.amp.custom_mixed_precision(network, white_list=[ms.nn.Dense]))

    exact, rounded = mixed("$X * 2")
    assert rounded != exact and np.allclose(rounded, exact, rtol=0.02)
    assert not np.allclose(rounded, mixed("$X * 1")[1], rtol=0.02)


def test_super_finds_the_base_in_graph_mode(mind):
    derived = "class Derived(Block):\n    def construct(self, x):\n"
    derived += "        return super(Derived, self).construct(x) * 2\n\n\nclass Net"
    network = mind.build(MIXED.replace("class Net", derived).replace("Block()", "Derived()"))
    expected = mind.run(network)
    edited = same_function(same_function(network, "nn.Cell"), "nn.ReLU")
    mixed = ms.amp.auto_mixed_precision(same_function(network, "nn.ReLU"), "O1")
    assert np.allclose(mind.run(mixed), expected, rtol=0.02)
    ms.set_context(mode=ms.GRAPH_MODE)
    try:
        assert np.allclose(mind.run(edited), expected, rtol=1e-5)
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)
