"""The command line: `commands/`, and what they share for reading input and answering."""
