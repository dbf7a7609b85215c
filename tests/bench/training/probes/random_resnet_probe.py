"""For code that reads the ResNet-18 weights that it downloads: it gets random ones."""

import torch
import torch_probe


def download(original, *arguments, **keywords):
    import torchvision  # It must not bind the download before that is replaced.

    return torchvision.models.resnet18().state_dict()


for module in (torch.hub, torch.utils.model_zoo):
    torch_probe.wraps(module, "load_state_dict_from_url", "load_url")(download)
