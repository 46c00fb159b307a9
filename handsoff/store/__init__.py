"""Redis only: key names, the Lua that holds every state rule, and the link that sends it."""
