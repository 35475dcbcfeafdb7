"""`verify`: the exhaustive check of the guards."""
