"""The public classes, and a run from a source to its rows."""
