"""What a person should hear of, and the ways that it reaches them."""
