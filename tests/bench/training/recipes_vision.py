"""Recipes for classification, segmentation, detection and video."""

import json
import re

import made_up
from recipe import after, recipe

NO_CHECKSUMS = "import torchvision; torchvision.datasets.cifar.check_integrity = lambda *_: True"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def configure(source, target, **values):
    """Copies a YAML file with other values for some keys, at whatever depth they are."""
    text = source.read_text()
    for key, value in values.items():
        text = re.sub(rf"(?m)^( *{key}):.*", rf"\1: {value}", text)
    write(target, text)


def cityscapes(top, count):
    for split in ("train", "val", "test"):
        for index in range(count):
            made_up.image(top / f"leftImg8bit/{split}/town/{index}_leftImg8bit.png")
            for folder in ("gtFine", "gtFine_trainvaltest/gtFine"):
                made_up.label_image(top / folder / f"{split}/town/{index}_gtFine_labelIds.png", 34)


@recipe("clovaai/CutMix-PyTorch", "2d8eb68", "torch1.1")
def cutmix(top):
    made_up.cifar100(top.parent / "data")
    options = "--net_type pyramidnet --dataset cifar100 --depth 11 --alpha 24 --batch_size 4 -j 0"
    options += " --beta 1.0 --cutmix_prob 1.0"
    return [after(NO_CHECKSUMS, "train.py", *options.split())]


@recipe("HobbitLong/RepDistiller", "dcc0432", "torch1.1")
def repdistiller(top):
    made_up.cifar100(top / "data")
    options = "--model resnet8 --batch_size 4 --num_workers 0"
    return [after(NO_CHECKSUMS, "train_teacher.py", *options.split())]


@recipe("HobbitLong/SupContrast", "a8a275b", "torch1.6")
def supcontrast(top):
    made_up.image_folder(top / "images")
    options = "--dataset path --data_folder images --mean (0.5,0.5,0.5) --std (0.2,0.2,0.2)"
    options += " --model resnet18 --batch_size 4 --num_workers 0 --temp 0.1 --cosine"
    return [["main_supcon.py", *options.split()]]


@recipe("jfzhang95/pytorch-deeplab-xception", "9135e10", "torch1.1")
def deeplab(top):
    cityscapes(top / "data", 20)  # An epoch must have ten batches.
    settings = "import mypath; mypath.Path.db_root_dir = lambda dataset: 'data'"
    options = "--backbone mobilenet --dataset cityscapes --base-size 65 --crop-size 65"
    options += " --batch-size 2 --workers 0"
    return [after(settings, "train.py", *options.split())]


@recipe("kenshohara/3D-ResNets-PyTorch", "540a0ea", "torch1.1")
def resnets_3d(top):
    videos = {}
    for index in range(12):
        label, subset = f"class{index % 2}", "training" if index < 6 else "validation"
        videos[index] = {"subset": subset, "annotations": {"label": label, "segment": [1, 9]}}
        for frame in range(1, 9):
            made_up.image(top / f"data/jpg/{label}/{index}/image_{frame:05}.jpg")
    annotations = {"labels": ["class0", "class1"], "database": videos}
    write(top / "data/kinetics.json", json.dumps(annotations))
    (top / "data/results").mkdir()
    options = "--root_path data --video_path jpg --annotation_path kinetics.json"
    options += " --result_path results --dataset kinetics --model resnet --model_depth 10"
    options += " --n_classes 2 --batch_size 3 --n_threads 0 --sample_size 48 --sample_duration 8"
    return [["main.py", *options.split()]]


@recipe("meetps/pytorch-semseg", "801fb20", "torch1.1")
def semseg(top):
    cityscapes(top / "data", 4)
    data = {"dataset": "cityscapes", "path": "data", "train_split": "train"}
    sizes = {"img_rows": 64, "img_cols": 64, "batch_size": 2, "n_workers": 0}
    configure(top / "configs/fcn8s_pascal.yml", top / "small.yml", arch="frrnB", **data, **sizes)
    return [["train.py", "--config", "small.yml"]]


@recipe("qfgaohao/pytorch-ssd", "f61ab42", "torch1.1")
def ssd(top):
    box = "<bndbox><xmin>9</xmin><ymin>9</ymin><xmax>50</xmax><ymax>40</ymax></bndbox>"
    cat = f"<object><name>cat</name><difficult>0</difficult>{box}</object>"
    for index in range(4):
        made_up.image(top / f"voc/JPEGImages/{index}.jpg")
        write(top / f"voc/Annotations/{index}.xml", f"<annotation>{cat}</annotation>")
    for split in ("trainval", "test"):
        write(top / f"voc/ImageSets/Main/{split}.txt", "0\n1\n2\n3\n")
    options = "--datasets voc --validation_dataset voc --net mb2-ssd-lite --scheduler cosine"
    options += " --lr 0.01 --t_max 200 --batch_size 2 --num_workers 0"
    return [["train_ssd.py", *options.split()]]


@recipe("ultralytics/yolov5", "1ddf692", "torch1.6")
def yolov5(top):
    for index in range(8):
        made_up.image(top / f"set/images/{index}.jpg")
        write(top / f"set/labels/{index}.txt", f"{index % 2} 0.5 0.5 0.{index + 2} 0.4\n")
    write(top / "set.yaml", "{train: set/images, val: set/images, nc: 2, names: [cat, dog]}")
    options = "--data set.yaml --cfg yolov5s.yaml --weights= --batch-size 2 --img-size 64"
    return [["train.py", *options.split(), "--workers", "0"]]


@recipe("AliaksandrSiarohin/first-order-model", "ca49071", "torch1.1")
def first_order_model(top):
    for split in ("train", "test"):
        made_up.image_folder(top / "videos" / split, classes=4, each=2)
    data = {"root_dir": "videos", "frame_shape": [64, 64, 3], "id_sampling": False}
    sizes = {"block_expansion": 8, "max_features": 32, "num_blocks": 3, "batch_size": 2}
    configure(top / "config/vox-adv-256.yaml", top / "small.yaml", **data, **sizes, scales=[1])
    return [["run.py", "--config", "small.yaml"]]


@recipe("knazeri/edge-connect", "4cfdb85", "torch1.1")
def edge_connect(top):
    for index in range(16):
        made_up.image(top / f"images/{index}.jpg")
        made_up.label_image(top / f"masks/{index}.png", 2)
    data = {"TRAIN_FLIST": "images", "VAL_FLIST": "images"}
    masks = {"TRAIN_MASK_FLIST": "masks", "VAL_MASK_FLIST": "masks"}
    sizes = {"BATCH_SIZE": 1, "INPUT_SIZE": 32}
    configure(top / "config.yml.example", top / "run/config.yml", **data, **masks, **sizes)
    return [["train.py", "--model", "1", "--checkpoints", "run"]]
