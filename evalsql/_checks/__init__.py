"""The scan that checks what a source holds, and its refusals."""
