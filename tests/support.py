"""What tests in several folders share."""

from pathlib import Path

#: The checkout, or under Bazel its image in the runfiles.
ROOT = Path(__file__).parent.parent
