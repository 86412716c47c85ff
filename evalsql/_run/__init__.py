"""One run, from a source to its rows and warnings."""
