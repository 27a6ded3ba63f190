"""Who gave which case which grade: reading the table, finding each case's files, and splitting by patient."""
