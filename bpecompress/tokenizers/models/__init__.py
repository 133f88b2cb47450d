"""The models, which turn a word into ids, and the encoder that runs them."""
