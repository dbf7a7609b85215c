"""Made-up data that several recipes need. Each function gives the same bytes every time."""

import pickle
import wave
import zlib

import numpy as np
from PIL import Image


def generator(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return np.random.RandomState(zlib.crc32("/".join(path.parts[-2:]).encode()))


def image(path, width=64, height=64):
    Image.fromarray(generator(path).randint(0, 256, (height, width, 3), np.uint8)).save(path)


def label_image(path, classes, width=64, height=64):
    Image.fromarray(generator(path).randint(0, classes, (height, width), np.uint8)).save(path)


def image_folder(top, classes=2, each=4, size=64):
    for label in range(classes):
        for index in range(each):
            image(top / f"class{label}" / f"{index}.jpg", size, size)


def cifar100(top, count=16):
    """torchvision reads it once its checksums are off."""
    for name in ("train", "test", "meta"):
        path = top / "cifar-100-python" / name
        content = {
            "data": generator(path).randint(0, 256, (count, 3072), np.uint8),
            "fine_labels": list(range(count)),
            "fine_label_names": [f"class{label}" for label in range(100)],
        }
        path.write_bytes(pickle.dumps(content, protocol=2))


def sound(path, seconds=1.0, rate=22050):
    samples = generator(path).randint(-8000, 8000, int(seconds * rate), np.int16)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


def sentences(path, count=64, length=8, words=30):
    rows = generator(path).randint(0, words, (count, length))
    path.write_text("".join(" ".join(f"w{word}" for word in row) + "\n" for row in rows))
