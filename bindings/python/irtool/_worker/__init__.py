"""The child process that runs a user's model, and the commands that supervise it.

A worker may have no irtool. So all that it loads, here and in `_common`, `_frameworks` and
`_verifying`, imports relatively from those four folders, and keeps to NumPy and Python 3.7.
`commands` and `process` are the parent's side.
"""
