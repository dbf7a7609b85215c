from torch.nn import Module


class QuantStub(Module): ...


class DeQuantStub(Module): ...
