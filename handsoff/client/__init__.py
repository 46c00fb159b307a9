"""The SDK: `Relay`, `AsyncRelay` and `Leg`; who is calling and where; what is kept locally."""
