"""The task that turns a workbook into rows of cells, for the reader of orders."""
