"""What firmware needs from the images; docs/firmware.md describes it. Internal."""
