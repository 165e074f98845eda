"""Work on PDFs that a user brings: the same steps that can finish an export."""
