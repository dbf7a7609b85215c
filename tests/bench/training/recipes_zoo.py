"""Projects of MindSpore's model zoo, and the data makers that they share with the held-out ones."""

import json
import pickle
import re
import shlex
import struct

import made_up
import numpy as np
from recipe import recipe

COMMIT = "eab643f51336dbf7d711f02d27e6516e5affee59"
WRITE_RECORDS = """
import pickle, sys
from mindspore.mindrecord import FileWriter
for path in sys.argv[1:]:
    schema, rows = pickle.load(open(path + ".pickle", "rb"))
    writer = FileWriter(path)
    writer.add_schema(schema)
    writer.write_raw_data(rows)
    writer.commit()
"""


def zoo(folder, **options):
    return recipe(f"mindspore-ai/models/{folder}", COMMIT, "mindspore2.0", **options)


def command(text):
    return shlex.split(text)


def with_settings(module, statement, text):
    """Returns the command that changes a module's settings and then runs an entry."""
    run = "sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    return ["-c", f"import runpy, sys; from {module} import *; {statement}; {run}", *command(text)]


def lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{row}\n" for row in rows))


def configure(path, **values):
    """Sets the first entry of each name in a YAML file."""
    text = path.read_text()
    for name, value in values.items():
        entry = rf"(?m)^( *{name} *:).*"
        text, count = re.subn(entry, rf"\1 {json.dumps(value)}", text, count=1)
        assert count, name
    path.write_text(text)


def checkpoint(path):
    """Returns the command that writes a checkpoint which sets none of a network's weights."""
    weights = "[{'name': 'unused', 'data': ms.Tensor([0.0])}]"
    return ["-c", f"import mindspore as ms; ms.save_checkpoint({weights}, {path!r})"]


def records(path, rows):
    """Returns the command that writes a MindRecord file."""
    names = {bytes: "bytes", str: "string", int: "int64", float: "float32"}

    def field(value):
        if isinstance(value, np.ndarray):
            return {"type": value.dtype.name, "shape": [-1, *value.shape[1:]]}
        return {"type": value.dtype.name if hasattr(value, "dtype") else names[type(value)]}

    schema = {name: field(value) for name, value in rows[0].items()}
    rows = [{k: v.item() if isinstance(v, np.generic) else v for k, v in r.items()} for r in rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name(f"{path.name}.pickle").write_bytes(pickle.dumps((schema, rows), 4))
    return ["-c", WRITE_RECORDS, path]


def together(writers):
    """Joins commands that write MindRecord files, since starting MindSpore is slow."""
    return ["-c", WRITE_RECORDS, *(each[-1] for each in writers)]


def click_records(path, fields=39, words=100):
    """Two rows of 1000 clicks."""
    random = made_up.generator(path)
    rows = [
        {
            "feat_ids": random.randint(0, words, 1000 * fields, np.int32),
            "feat_vals": random.rand(1000 * fields).astype(np.float32),
            "label": random.randint(0, 2, 1000).astype(np.float32),
        }
        for _ in range(2)
    ]
    return records(path, rows)


def graph_records(path, kinds, edges):
    """Each node has a kind, features and a class. An edge is its kind and its two nodes."""
    random = made_up.generator(path)

    def row(attribute, kind, *ids):
        features = [1, 2] if attribute == "n" else [-1]
        return {
            **dict(zip(("first_id", "second_id", "third_id"), ids)),
            "type": np.int32(kind),
            "weight": 1.0,
            "attribute": attribute,
            "node_feature_index": np.int32(features),
            "edge_feature_index": np.int32([-1]),
            "node_feature_1": random.rand(16).astype(np.float32),
            "node_feature_2": np.int32([ids[0] % 3]),
        }

    rows = [row("n", kind, node, 0, 0) for node, kind in enumerate(kinds)]
    rows += [row("e", kind, index, *ends) for index, (kind, *ends) in enumerate(edges)]
    return records(path, rows)


def ring_records(path, nodes=30):
    return graph_records(path, [0] * nodes, [(0, at, (at + 1) % nodes) for at in range(nodes)])


def segmentation_records(path, count=4):
    rows = []
    for index in range(count):
        image, label = path.with_name(f"{index}.jpg"), path.with_name(f"{index}.png")
        made_up.image(image)
        made_up.label_image(label, 21)
        rows.append({"data": image.read_bytes(), "label": label.read_bytes()})
    return records(path, rows)


def mnist(top, count=4):
    images = top / "train-images-idx3-ubyte"
    pixels = made_up.generator(images).bytes(count * 28 * 28)
    images.write_bytes(struct.pack(">4I", 2051, count, 28, 28) + pixels)
    labels = bytes(index % 10 for index in range(count))
    (top / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 2049, count) + labels)


def cifar10(top):
    """MindSpore reads 10,000 pictures from each file."""
    path = top / "data_batch_1.bin"
    random = made_up.generator(path)
    path.write_bytes(b"".join(bytes([index % 10]) + random.bytes(3072) for index in range(10000)))


def coco(top, kind="instances", count=4, size=128):
    """Each picture has one person."""
    images, people = [], []
    for index in range(1, count + 1):
        name = f"{index:012}.jpg"
        made_up.image(top / "train2017" / name, size, size)
        images.append({"id": index, "file_name": name, "width": size, "height": size})
        points = [each for at in range(17) for each in (20 + 3 * at, 70 - 2 * at, 2)]
        person = {"id": index, "image_id": index, "category_id": 1, "iscrowd": 0, "area": 6400}
        people.append(
            {**person, "bbox": [10, 10, 80, 80], "keypoints": points, "num_keypoints": 17}
        )
    data = {"images": images, "annotations": people, "categories": [{"id": 1, "name": "person"}]}
    lines(top / f"annotations/{kind}_train2017.json", [json.dumps(data)])


@zoo("research/nlp/lstm_crf")
def lstm_crf(top):
    words, tags = [f"w{index}" for index in range(8)], ["O", "B-NP", "I-NP"]
    text = [
        "".join(f"{words[start + at]} NN {tags[(start + at) % 3]}\n" for at in range(4))
        for start in range(4)
    ]
    for part in ("train", "test"):
        lines(top / f"data/{part}.txt", text)
    lines(top / "data/words.txt", ["<PAD>", "<UNK>", *words])
    lines(top / "data/tags.txt", tags)
    lines(top / "data/max_length.txt", [4])
    vectors = top / "data/glove.6B.16trimmed.npz"
    np.savez(vectors, embeddings=made_up.generator(vectors).rand(10, 16))
    return [
        command(
            "train.py --data_CoNLL_path data --embed_size 16 --num_hiddens 16 --batch_size 2"
            " --ckpt_save_path checkpoints"
        )
    ]


@zoo("official/recommend/Wide_and_Deep")
def wide_and_deep(top):
    return [
        click_records(top / "data/train_input_part.mindrecord00"),
        command(
            "train.py --device_target CPU --data_path data --batch_size 1000 --vocab_size 100"
            " --emb_dim 8"
        ),
    ]


@zoo("official/gnn/GCN")
def gcn(top):
    return [
        ring_records(top / "data/graph"),
        command(
            "train.py --device_target CPU --data_dir data/graph --train_nodes_num 10"
            " --eval_nodes_num 10 --test_nodes_num 10"
        ),
    ]


@zoo("research/cv/CGAN")
def cgan(top):
    mnist(top / "data", 128)
    return [command("train.py --device_target CPU --data_path data --batch_size 64")]


@zoo("official/cv/DeepLabV3P")
def deeplab_v3_plus(top):
    return [
        segmentation_records(top / "data/records"),
        command(
            "train.py --device_target CPU --data_file data/records --train_dir checkpoints"
            " --model DeepLabV3plus_s16 --batch_size 2 --crop_size 65"
        ),
    ]


@zoo("research/cv/FaceQualityAssessment")
def face_quality(top):
    for index in range(4):
        made_up.image(top / f"data/{index}.jpg", 854, 480)
    marks = "\t".join(map(str, range(5, 57, 4)))
    lines(top / "data/labels.txt", [f"data/{index}.jpg\t{marks}" for index in range(4)])
    return [
        command(
            "train.py --device_target CPU --train_label_file data/labels.txt --per_batch_size 2"
        )
    ]


@zoo("research/cv/MIMO-UNet")
def mimo_unet(top):
    for kind in ("blur", "sharp"):
        for index in range(2):
            made_up.image(top / f"data/train/{kind}/{index}.png")
    return [
        with_settings(
            "src.data_augment",
            "PairRandomCrop.__init__.__defaults__ = ((32, 32),)",
            "train.py --dataset_root data --train_batch_size 1 --ckpt_save_directory checkpoints",
        )
    ]


@zoo("research/cv/pcb")
def pcb(top):
    for index in range(4):
        made_up.image(top / f"data/bounding_box_train/{index}_c1.jpg")
    return [
        command(
            "train.py --config_path config/train_PCB_market.yaml --device_target CPU --batch_size 2"
            " --dataset_path data --output_path output --checkpoint_file_path ''"
        )
    ]


@zoo("research/cv/fastscnn")
def fast_scnn(top):
    for part in ("train", "val"):
        for index in range(4):
            made_up.image(top / f"data/leftImg8bit/{part}/town/{index}_leftImg8bit.png")
            made_up.label_image(top / f"data/gtFine/{part}/town/{index}_gtFine_labelIds.png", 34)
    return [command("train.py --device_target CPU --dataset data --epochs 2")]


@zoo("research/cv/cnnctc")
def cnn_ctc(top):
    made_up.image(top / "data/word.png", 100, 32)
    (top / "data/index").write_bytes(pickle.dumps([1] * 4, 4))
    store = """
import lmdb
with lmdb.open("data").begin(write=True) as words:
    words.put(b"label-000000001", b"word")
    words.put(b"image-000000001", open("data/word.png", "rb").read())
"""
    return [
        ["-c", store],
        command(
            "train.py --device_target CPU --TRAIN_DATASET_PATH data --TRAIN_BATCH_SIZE 2"
            " --TRAIN_DATASET_INDEX_PATH data/index"
        ),
    ]


@zoo("official/cv/Unet")
def unet(top):
    for index in range(5):
        made_up.image(top / f"data/{index}/image.png")
        made_up.label_image(top / f"data/{index}/mask.png", 2)
    configure(top / "unet_nested_cell_config.yaml", image_size=[32, 32])
    return [
        command(
            "train.py --config_path unet_nested_cell_config.yaml --device_target CPU"
            " --data_path data --output_path output --batch_size 2 --repeat 1"
        )
    ]


@zoo("research/cv/retinaface")
def retinaface(top):
    face = "20 20 80 80 " + "40 40 0 60 40 0 50 50 0 45 70 0 65 70 0 1"
    for index in range(4):
        made_up.image(top / f"data/images/{index}.jpg", 128, 128)
    lines(top / "data/label.txt", [f"# {index}.jpg\n{face}" for index in range(4)])
    settings = (
        "cfg_res50.update(device_target='CPU', training_dataset='data/label.txt', batch_size=2,"
        " image_size=64, num_anchor=168, pretrain=False)"
    )
    return [with_settings("src.config", settings, "train.py")]


@zoo("research/gnn/bgcf")
def bgcf(top):
    likes = [(user, 32 + (user + step) % 32) for user in range(32) for step in range(2)]
    edges = [(0, *pair) for pair in likes] + [(1, *pair[::-1]) for pair in likes]
    edges += [(2 + node // 32, node, node ^ 1) for node in range(64)]
    names = ["train", "test", *(f"sampled{index}" for index in range(5))]
    return [
        together(
            graph_records(top / f"data/{name}_mr", [0] * 32 + [1] * 32, edges) for name in names
        ),
        command("train.py --device_target CPU --datapath data --batch_pairs 32 --workers 1"),
    ]


@zoo("official/cv/SSD")
def ssd_zoo(top):
    coco(top / "data/coco_ori", count=8)
    path = "config/ssd_mobilenet_v1_fpn_config.yaml"
    configure(top / path, img_shape=[128, 128], feature_size=[16, 8, 4, 2, 1])
    return [
        command(
            f"train.py --config_path {path} --device_target CPU --data_path data --batch_size 4"
            " --output_path output --feature_extractor_base_param ''"
        )
    ]


@zoo("research/cv/PAMTRI/PoseEstNet", environment={"RANK_SIZE": "1"})
def pose_estimation(top):
    joints = ",".join(f"{10 + at},{50 - at},1" for at in range(36))
    for index in range(4):
        made_up.image(top / f"data/images/image_train/{index}.jpg")
    lines(top / "data/annot/label_train.csv", [f"{at}.jpg,64,64,{joints}" for at in range(4)])
    path = top / "config.yaml"
    text = re.sub(r"(NUM_MODULES:|-) [34]\b", r"\1 1", path.read_text())
    path.write_text(re.sub(r"BATCH_SIZE: \d+", "BATCH_SIZE: 2", text))
    return [
        command(
            "train.py --cfg config.yaml --device_target CPU --data_dir data --distribute False"
            " --pre_trained ''"
        )
    ]


@zoo("research/cv/PAMTRI/MultiTaskNet", environment={"DEVICE_ID": "0"})
def multi_task(top):
    points = ",".join(["20,20,1"] * 36)
    for part, count, camera in (("train", 24, 1), ("query", 2, 2), ("test", 2, 3)):
        names = [f"{index}_c00{camera}.jpg" for index in range(count)]
        for name in names:
            made_up.image(top / f"data/veri/image_{part}/{name}")
        rows = [f"{name},{at},{at % 2},{at % 2},{points}" for at, name in enumerate(names)]
        lines(top / f"data/veri/label_{part}.csv", rows)
    return [
        checkpoint("densenet121_pretrain.ckpt"),
        command("train.py --device_target CPU --distribute False --root data --train-batch 8"),
    ]


@zoo("research/cv/FaceDetection")
def face_detection(top):
    made_up.image(top / "data/face.jpg", 256, 256)
    row = {
        "image": (top / "data/face.jpg").read_bytes(),
        "annotation": np.float64([[0, 80, 80, 90, 90, 0]]),
    }
    configure(top / "default_config.yaml", input_shape=[128, 128])
    return [
        records(top / "data/faces0", [row] * 4),
        command("train.py --run_platform CPU --mindrecord_path data/faces --batch_size 2"),
    ]


@zoo("research/cv/S-GhostNet")
def s_ghostnet(top):
    for part in ("train", "val"):
        made_up.image_folder(top / "data" / part, each=2)
    return [
        command(
            "train.py --device_target CPU --data_path data --save_dir output --batch-size 2"
            " --input_size 64 --layers 1,1,1,1,1,1 --num-classes 10"
        )
    ]


@zoo("research/cv/EGnet")
def egnet(top):
    for index in range(2):
        made_up.image(top / f"data/{index}.png", 32, 32)
    lines(top / "data/train_pair_edge.lst", [f"{at}.png {at}.png {at}.png" for at in range(2)])
    return [
        command("train.py --device_target CPU --train_path data --base_model vgg --n_ave_grad 1")
    ]
