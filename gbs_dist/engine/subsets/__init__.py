"""The search for a subset of rows that no test splits well."""
