"""What every layer stands on: settings, the database and its tables, the file store and the job queue."""
