"""What lasts: members, files, rules, standing checks, memories and events."""
