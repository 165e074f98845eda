"""Work on PDFs, printed or uploaded. It runs only in tasks, never in the server."""
