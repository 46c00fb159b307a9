"""`handsoff demo`: real processes at work in a home that is thrown away afterwards."""
