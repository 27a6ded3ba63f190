"""Personal accounts: passwords, sessions, and what protects them."""
