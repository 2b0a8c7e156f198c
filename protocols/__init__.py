"""What a study is: protocols, stations, viewing geometry, schedules and records."""
