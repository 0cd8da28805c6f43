.equ LANES, 8
.equ LANE_BYTES, 4
