"""Builds the one SELECT that answers a command."""
