"""Recipes for speech and language models."""

import json
import pickle

import made_up
import numpy as np
from recipe import recipe


def spectrograms(path, *shape):
    np.save(path, made_up.generator(path).rand(*shape).astype(np.float32))


def sounds(folder, count):
    for index in range(count):
        made_up.sound(folder / f"{index}.wav", seconds=0.25)


def corpus(folder, suffix="txt"):
    for split in ("train", "valid", "test"):
        made_up.sentences(folder / f"{split}.{suffix}")


@recipe("auspicious3000/autovc", "79dda70", "torch1.1")
def autovc(top):
    speakers = []
    for index in range(4):
        spectrograms(top / f"spmel/{index}.npy", 40, 80)
        speakers.append([f"p{index}", np.eye(8, dtype=np.float32)[index], f"{index}.npy"])
    (top / "spmel/train.pkl").write_bytes(pickle.dumps(speakers, protocol=2))
    command = "main.py --dim_emb 8 --dim_pre 16 --len_crop 32"
    return [command.split()]


@recipe("descriptinc/melgan-neurips", "6488045", "torch1.6", environment={"PYTHONPATH": "."})
def melgan(top):
    sounds(top / "wavs", 4)
    (top / "wavs/train_files.txt").write_text("0.wav\n1.wav\n2.wav\n")
    (top / "wavs/test_files.txt").write_text("3.wav\n")
    command = """scripts/train.py --save_path logs --data_path wavs --batch_size 1 --seq_len 2048
        --ngf 2 --n_residual_layers 1 --num_D 1"""
    return [command.split()]


@recipe("HarryVolek/PyTorch_Speaker_Verification", "10e159a", "torch1.1")
def speaker_verification(top):
    for index in range(8):
        spectrograms(top / f"train_tisv/speaker{index}.npy", 6, 40, 12)
    config = top / "config/config.yaml"
    config.write_text(config.read_text().replace("hidden: 768", "hidden: 16"))
    return [["train_speech_embedder.py"]]


@recipe("jik876/hifi-gan", "4769534", "torch1.6")
def hifi_gan(top):
    sounds(top / "LJSpeech-1.1/wavs", 3)
    (top / "LJSpeech-1.1/training.txt").write_text("0|\n1|\n")
    (top / "LJSpeech-1.1/validation.txt").write_text("2|\n")
    config = json.loads((top / "config_v1.json").read_text())
    config.update(batch_size=1, upsample_initial_channel=32, segment_size=1024, num_workers=0)
    (top / "config_v1.json").write_text(json.dumps(config))
    command = "train.py --config config_v1.json"
    return [command.split()]


@recipe("codertimo/BERT-pytorch", "d10dc4f", "torch1.1")
def bert_pytorch(top):
    path = top / "data/corpus"
    made_up.sentences(path)
    lines = path.read_text().splitlines()
    path.write_text("".join(f"{line}\t{lines[index - 1]}\n" for index, line in enumerate(lines)))
    # These are the console scripts of setup.py.
    vocabulary = ["-c", "from bert_pytorch.dataset.vocab import build; build()"]
    train = ["-c", "from bert_pytorch.__main__ import train; train()"]
    options = "-c data/corpus -v data/vocab -o bert.model -hs 16 -l 1 -a 2 -b 4 -w 0"
    return [[*vocabulary, "-c", "data/corpus", "-o", "data/vocab"], train + options.split()]


@recipe("facebookresearch/XLM", "cd281d3", "torch1.1")
def xlm(top):
    corpus(top / "data", "en")
    (top / "data/vocab").write_text("".join(f"w{word} {100 - word}\n" for word in range(30)))
    # NVIDIA's Apex is not on PyPI. It is always imported, but only used for half precision.
    (top / "apex").mkdir()
    command = """train.py --exp_name xlm_en --dump_path dumped --data_path data --lgs en
        --mlm_steps en --emb_dim 16 --n_layers 1 --n_heads 2 --dropout 0.1 --attention_dropout 0.1
        --gelu_activation true --batch_size 4 --bptt 16
        --optimizer adam_inverse_sqrt,lr=0.0001,warmup_updates=30000,weight_decay=0.01"""
    splits = ("train", "valid", "test")
    return [
        *(["preprocess.py", "data/vocab", f"data/{each}.en"] for each in splits),
        command.split(),
    ]


@recipe("kimiyoung/transformer-xl/pytorch", "44781ed", "torch1.1")
def transformer_xl(top):
    corpus(top / "data")
    command = """train.py --cuda --data data --dataset enwik8 --n_layer 2 --d_model 16 --n_head 2
        --d_head 8 --d_inner 16 --dropout 0.1 --tgt_len 8 --mem_len 8 --eval_tgt_len 8
        --batch_size 4 --multi_gpu --gpu0_bsz 4"""
    return [command.split()]


@recipe("salesforce/awd-lstm-lm", "32fcb42", "torch1.1")
def awd_lstm(top):
    corpus(top / "data/penn")
    command = "main.py --data data/penn --batch_size 4 --emsize 8 --nhid 16 --bptt 10"
    return [command.split()]
