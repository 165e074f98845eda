"""Turns an office file into a PDF with LibreOffice, as a task.

The family's fork server loads LibreOffice as a library, and opens empty documents so that
everything is ready. Each file then gets a fresh fork of that process, which confines itself before
it reads the file and ends afterwards. The server imports only `messages` and `installation`.
"""
