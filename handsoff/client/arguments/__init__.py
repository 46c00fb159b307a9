"""Reads and checks what a caller passes: names, durations, choices, short texts and anchors."""
