"""Opens a source, and checks what it holds."""
