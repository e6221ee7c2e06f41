"""A conversation at a glance: encode, decode, merge and word, in one pass."""
