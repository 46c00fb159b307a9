"""`handsoff demo --ui`: the dashboard over a busy workspace, driven by real carriers."""
