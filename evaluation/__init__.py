"""Evidence from many missions: campaigns, and the exhaustive check of the guards."""
