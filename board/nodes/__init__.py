"""Several nodes as one Tympan: who is there, and what becomes of the work of one that is not."""
