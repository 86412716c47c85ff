"""The one place where a source becomes a table."""
