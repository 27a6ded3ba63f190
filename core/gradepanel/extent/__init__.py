"""What a map measures: tissue and tumour, as area and length, and each pattern's share."""
