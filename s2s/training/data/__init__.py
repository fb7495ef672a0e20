"""From sentence pairs to batches: encoding, word alignment and augmentation."""
