- id: irtool-check
  name: irtool check
  description: Reports MindSpore, PyTorch and NumPy code that raises or silently differs today.
  entry: irtool check --level differs
  language: python
  types: [python]
- id: irtool-rewrite
  name: irtool rewrite
  description: Applies irtool's safe fixes.
  entry: irtool rewrite --write
  language: python
  types: [python]
  require_serial: true
