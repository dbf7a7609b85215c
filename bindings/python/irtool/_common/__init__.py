"""What the other folders share: failures, places in source, tensors as values, and tables."""
