"""What has happened to an account's analyses and accessions, in order."""
