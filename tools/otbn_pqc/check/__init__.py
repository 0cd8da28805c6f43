"""Checks by machine of what the assembly promises. Internal."""
