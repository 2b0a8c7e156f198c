"""From sentences, tables and charts to files."""
