- id: irtool-check
  name: irtool check
  description: Reports MindSpore, PyTorch and NumPy code that raises or silently differs today.
  entry: irtool check --level differs
  language: python
  types_or: [python, jupyter]
- id: irtool-rewrite
  name: irtool rewrite
  description: Applies irtool's safe fixes.
  entry: irtool rewrite --write
  language: python
  types_or: [python, jupyter]
  require_serial: true
