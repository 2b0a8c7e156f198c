"""What the answers mean: tables, statistics, charts, the report and exports."""
