"""The HTTP routes, one module for each noun. Importing a module declares its routes."""
