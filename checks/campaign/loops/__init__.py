"""Random loops over arrays, of the kinds that a vectorizer takes, as C and as wasm. `cases.py` is the way in."""
