class Primitive:
    _layer_kind = "operator"
    _unmodelled = "*"

    def shard(self, *args, **kwargs):
        return self

    add_prim_attr = set_device = set_stage = recompute = shard
