"""Repositories that irtool's rules were written without. Whoever writes rules does not read on."""

import json
import pickle
import struct

import made_up
import numpy as np
from recipe import after, recipe

NO_CHECKSUMS = "import torchvision; torchvision.datasets.cifar.check_integrity = lambda *_: True"


def cifar10(top, each):
    for name in [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch", "batches.meta"]:
        path = top / "cifar-10-batches-py" / name
        content = {
            "data": made_up.generator(path).randint(0, 256, (each, 3072), np.uint8),
            "labels": [index % 10 for index in range(each)],
            "label_names": [f"class{label}" for label in range(10)],
        }
        path.write_bytes(pickle.dumps(content, protocol=2))


@recipe("clovaai/deep-text-recognition-benchmark", "68a80fe", "torch1.1", held_out=True)
def deep_text_recognition(top):
    for index in range(8):
        made_up.image(top / f"words/{index}.png", 100, 32)
    store = """
import lmdb, os, pathlib
for folder in ("lmdb/training/MJ", "lmdb/training/ST", "lmdb/validation"):
    os.makedirs(folder)
    with lmdb.open(folder) as database, database.begin(write=True) as entries:
        entries.put(b"num-samples", b"8")
        for index, path in enumerate(sorted(pathlib.Path("words").iterdir()), 1):
            entries.put(b"image-%09d" % index, path.read_bytes())
            entries.put(b"label-%09d" % index, b"word%d" % index)
"""
    options = "--train_data lmdb/training --valid_data lmdb/validation --workers 0 --batch_size 4"
    options += " --Transformation None --FeatureExtraction VGG --SequenceModeling BiLSTM"
    options += " --Prediction CTC --output_channel 32 --hidden_size 16"
    return [["-c", store], ["train.py", *options.split()]]


@recipe("kekmodel/FixMatch-pytorch", "f549460", "torch1.6", held_out=True)
def fixmatch(top):
    cifar10(top / "data", 20)
    options = "--dataset cifar10 --num-labeled 40 --arch wideresnet --batch-size 2 --mu 2"
    options += " --expand-labels --seed 5 --num-workers 0"
    return [after(NO_CHECKSUMS, "train.py", *options.split())]


@recipe(
    "nianticlabs/monodepth2",
    "93b9ebb",
    "torch1.1",
    held_out=True,
    environment={"PROBE": "random_resnet_probe"},
)
def monodepth2(top):
    day = top / "kitti_data/day"
    for frame in range(10):
        made_up.image(day / f"drive/image_02/data/{frame:010}.jpg", 128, 64)
        path = day / f"drive/velodyne_points/data/{frame:010}.bin"
        points = made_up.generator(path).uniform((10, -5, -2, 0), (40, 5, 0, 1), (200, 4))
        points.astype(np.float32).tofile(path)
    (day / "calib_velo_to_cam.txt").write_text("R: 0 -1 0 0 0 -1 1 0 0\nT: 0 0 0\n")
    (day / "calib_cam_to_cam.txt").write_text(
        "S_rect_02: 1242 375\nR_rect_00: 1 0 0 0 1 0 0 0 1\n"
        "P_rect_02: 720 0 620 0 0 720 180 0 0 0 1 0\n"
    )
    for split in ("train", "val"):
        lines = "".join(f"day/drive {frame} l\n" for frame in range(1, 9))
        (top / f"splits/eigen_zhou/{split}_files.txt").write_text(lines)
    options = "--log_dir logs --height 64 --width 96 --batch_size 2 --num_workers 0"
    return [["train.py", *options.split()]]


@recipe("YU1ut/MixMatch-pytorch", "cc7ef42", "torch1.1", held_out=True)
def mixmatch(top):
    cifar10(top / "data", 1020)  # 500 of each class go to validation.
    return [after(NO_CHECKSUMS, "train.py", "--n-labeled", "40", "--batch-size", "4")]


@recipe("fatchord/WaveRNN", "3595219", "torch1.1", held_out=True)
def wavernn(top):
    clips = [(f"clip{index}", 24) for index in range(8)]
    for name, frames in clips:
        mel, quant = top / f"data/mel/{name}.npy", top / f"data/quant/{name}.npy"
        np.save(mel, made_up.generator(mel).rand(80, frames).astype(np.float32))
        np.save(quant, made_up.generator(quant).randint(0, 2**16, frames * 275))
    (top / "data/dataset.pkl").write_bytes(pickle.dumps(clips, protocol=2))
    (top / "small.py").write_text(
        "from hparams import *\n"
        "voc_rnn_dims = voc_fc_dims = voc_compute_dims = voc_res_out_dims = 16\n"
        "voc_res_blocks = voc_test_samples = voc_batch_size = 2\n"
    )
    return [["train_wavernn.py", "--hp_file", "small.py"]]


@recipe(
    "kaituoxu/Speech-Transformer",
    "e684777",
    "torch1.1",
    held_out=True,
    environment={"PYTHONPATH": "src/data:src/transformer:src/solver:src/utils"},
)
def speech_transformer(top):
    utterances = {}
    for index in range(6):
        path, frames = top / f"dump/{index}.mat", 30 + 3 * index
        random = made_up.generator(path)
        header = b"\0BFM " + struct.pack("<bibi", 4, frames, 4, 80)
        path.write_bytes(header + random.randn(frames, 80).astype("<f4").tobytes())
        tokens = [str(token) for token in random.randint(3, 8, 3 + index)]
        utterances[f"utterance{index}"] = {
            "input": [{"feat": f"dump/{path.name}", "shape": [frames, 80]}],
            "output": [{"tokenid": " ".join(tokens), "shape": [len(tokens), 8]}],
        }
    (top / "dump/data.json").write_text(json.dumps({"utts": utterances}))
    units = enumerate(["<unk>", "<sos>", "<eos>", *"abcde"])
    (top / "dump/units.txt").write_text("".join(f"{unit} {index}\n" for index, unit in units))
    options = "--train-json dump/data.json --valid-json dump/data.json --dict dump/units.txt"
    options += " --n_layers_enc 1 --n_layers_dec 1 --n_head 2 --d_k 8 --d_v 8 --d_model 16"
    options += " --d_word_vec 16 --d_inner 32 --batch-size 2 --num-workers 0"
    return [["src/bin/train.py", *options.split()]]


@recipe("jiesutd/NCRFpp", "105a53a", "torch1.6", held_out=True)
def ncrfpp(top):
    path = top / "sample_data/sample.word.emb"
    vectors = zip(["the", "of", "in"], made_up.generator(path).randn(3, 50), strict=True)
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors))
    return [["main.py", "--config", "demo.train.config"]]


@recipe("timbmg/Sentence-VAE", "05b9b65", "torch1.6", held_out=True)
def sentence_vae(top):
    for split in ("train", "valid"):
        made_up.sentences(top / f"data/ptb.{split}.txt")
    return [["train.py", "--batch_size", "4", "--embedding_size", "16", "--hidden_size", "16"]]


@recipe("martinarjovsky/WassersteinGAN", "f7a01e8", "torch1.1", held_out=True)
def wasserstein_gan(top):
    made_up.image_folder(top / "images")
    options = "--dataset folder --dataroot images --workers 0 --batchSize 4 --imageSize 32"
    options += " --ngf 8 --ndf 8"
    return [["main.py", *options.split()]]


@recipe("NVlabs/SPADE", "fecacc9", "torch1.1", held_out=True)
def spade(top):
    for index in range(4):
        made_up.image(top / f"images/{index}.jpg")
        made_up.label_image(top / f"labels/{index}.png", 4)
    # The README has this dependency copied into the project.
    install = "import shutil, sync_batchnorm as package; "
    install += "shutil.copytree(package.__path__[0], 'models/networks/sync_batchnorm')"
    options = "--dataset_mode custom --label_dir labels --image_dir images --label_nc 4"
    options += " --no_instance --load_size 64 --crop_size 64 --ngf 4 --ndf 4 --gpu_ids -1"
    return [["-c", install], ["train.py", *options.split()]]
