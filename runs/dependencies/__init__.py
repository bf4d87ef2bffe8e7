"""What a workspace declares, installed outside the sandbox and shown to it read-only."""
