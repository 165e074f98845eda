"""Office files, such as those of Word, Excel and PowerPoint, converted to PDF by LibreOffice."""
