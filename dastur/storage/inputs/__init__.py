"""Raw inputs: listing them, reading them and staging their records."""
