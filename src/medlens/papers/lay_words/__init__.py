"""The lay-words paper: a word space, its five scoring rules, and a ranker over them."""
