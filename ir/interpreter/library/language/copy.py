"""`copy` and `deepcopy` are in ../builtins/objects.cc."""
