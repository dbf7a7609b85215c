"""Recipes for models that translate one image to another."""

import made_up
from recipe import recipe


@recipe("NVIDIA/pix2pixHD", "5a2c872", "torch1.1", environment={"PROBE": "pretended_gpu_probe"})
def pix2pixhd(top):
    for index in range(2):
        made_up.image(top / f"city/train_img/{index}.png")
        made_up.label_image(top / f"city/train_label/{index}.png", 35)
        made_up.label_image(top / f"city/train_inst/{index}.png", 3)
    command = """train.py --name label2city --dataroot city --loadSize 32 --nThreads 0 --ngf 4
        --ndf 4 --n_downsample_global 2 --n_blocks_global 1"""
    return [command.split()]


@recipe("yunjey/stargan", "94dd002", "torch1.1")
def stargan(top):
    for index in range(2):
        made_up.image(top / f"data/celeba/images/{index}.jpg", 178, 218)
    # The first 1999 rows are kept for tests.
    rows = ["0.jpg 1 -1 -1 1 -1", "1.jpg -1 1 -1 -1 1"] * 1012
    lines = [str(len(rows)), "Black_Hair Blond_Hair Brown_Hair Male Young", *rows]
    (top / "data/celeba/list_attr_celeba.txt").write_text("\n".join(lines))
    # The optional log needs TensorFlow 1.
    command = """main.py --mode train --dataset CelebA --image_size 32 --g_conv_dim 4 --d_conv_dim 4
        --g_repeat_num 1 --d_repeat_num 3 --batch_size 2 --num_workers 0 --use_tensorboard false"""
    return [command.split()]
