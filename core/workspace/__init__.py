"""What the app keeps for a user: data sources, notes and running jobs."""
