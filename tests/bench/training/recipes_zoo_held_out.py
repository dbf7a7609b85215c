"""Projects of MindSpore's model zoo that are kept from whoever writes irtool's rules."""

import made_up
from recipes_zoo import (
    checkpoint,
    cifar10,
    click_records,
    coco,
    command,
    configure,
    lines,
    ring_records,
    segmentation_records,
    zoo,
)


@zoo("research/recommend/fibinet", held_out=True)
def fibinet(top):
    return [
        click_records(top / "data/train_input_part.mindrecord00"),
        command("train.py --device_target CPU --data_path data --vocab_size 100 --emb_dim 4"),
    ]


@zoo("research/gnn/gat", held_out=True)
def gat(top):
    configure(top / "default_config.yaml", n_heads=[2, 1])
    return [
        ring_records(top / "data/graph"),
        command(
            "train.py --device_target CPU --data_dir data/graph --train_nodes_num 10"
            " --eval_nodes_num 10 --test_nodes_num 10"
        ),
    ]


@zoo("official/cv/DeepLabv3", held_out=True)
def deeplab_v3(top):
    return [
        segmentation_records(top / "data/records"),
        command(
            "train.py --device_target CPU --data_file data/records --train_dir checkpoints"
            " --batch_size 2 --crop_size 65"
        ),
    ]


@zoo("research/cv/FaceRecognition", held_out=True)
def face_recognition(top):
    made_up.image_folder(top / "data", each=2, size=112)
    return [
        command(
            "train.py --config_path base_config_cpu.yaml --data_dir data --per_batch_size 2"
            " --backbone r9 --log_interval 2"
        )
    ]


@zoo("research/cv/PAGENet", held_out=True)
def page_net(top):
    for kind in ("images", "labels", "edges"):
        for index in range(2):
            made_up.image(top / f"dataset/train_dataset/{kind}/{index}.png")
    return [
        checkpoint("vgg16_20M.ckpt"),
        command(
            "train.py --config_path default_config_gpu.yaml --device_target CPU --batch_size 1"
        ),
    ]


@zoo("research/cv/ResidualAttentionNet", held_out=True)
def residual_attention(top):
    cifar10(top / "data")
    (top / "data/test_batch.bin").write_bytes((top / "data/data_batch_1.bin").read_bytes())
    return [
        command(
            "train.py --config_path config/cifar10_CPU_config.yaml --device_target CPU"
            " --batch_size 2"
        )
    ]


@zoo("research/cv/ras", held_out=True)
def ras(top):
    for kind in ("images", "labels"):
        for index in range(2):
            made_up.image(top / f"data/{kind}/{index}.png")
    return [
        checkpoint("resnet50.ckpt"),
        command(
            "train.py --device_target CPU --distribution_flag NO --data_url data --train_url output"
            " --pretrained_model resnet50.ckpt --batchsize 1"
        ),
    ]


@zoo("research/cv/trn", held_out=True)
def trn(top):
    for video in range(2):
        for frame in range(1, 4):
            made_up.image(top / f"data/20bn-jester-v1/{video}/{frame:05}.jpg", 256, 256)
    lines(top / "data/categories.txt", ["up", "down"])
    lines(top / "data/train_videofolder.txt", ["0 3 0", "1 3 1"])
    return [
        checkpoint("backbone.ckpt"),
        command(
            "train.py --config_path configs/jester_config.yaml --device_target CPU --num_segments 3"
            " --dataset_root data --train_batch_size 1 --pre_trained_backbone backbone.ckpt"
        ),
    ]


@zoo("research/cv/ssd_mobilenetV2_FPNlite", held_out=True)
def ssd_lite(top):
    coco(top / "data", count=8)
    path = "config/ssdlite_mobilenetv2-fpn_gpu.yaml"
    configure(top / path, img_shape=[128, 128], feature_size=[16, 8, 4, 2, 1], num_ssd_boxes=2046)
    configure(top / path, steps=[8, 16, 32, 64, 128])
    return [
        command(
            f"train.py --config_path {path} --run_platform CPU --coco_root data --batch_size 4"
            " --mindrecord_dir records --distribute False --device_num 1 --pre_trained ''"
        )
    ]
