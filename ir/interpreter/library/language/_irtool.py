"""The interpreter's own functions, for the other stand-ins. They are all in ../builtins/."""
