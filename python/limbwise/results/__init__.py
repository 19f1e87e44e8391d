"""What an analysis finds, and the summary and tables that hold it."""
