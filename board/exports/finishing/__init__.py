"""Work on a PDF that the browser has printed. It runs only in tasks, never in the server."""
