"""The highlighting paper: TF-IDF, LIME and its two LSTMs, as ways to score words."""
