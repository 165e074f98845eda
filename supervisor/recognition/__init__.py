"""Recognises the words on scans and photos. It needs the `ocr` extra, and runs only as a task.

Each stage is a function of the one before:

    pictures, pdfs       a file -> a grey picture of each page
    paper                a picture -> the paper alone, evenly lit
    turning, levelling   the paper -> the same, upright and with straight rows
    ink, segments        that page -> short stretches of one line of text each
    spelling             a segment -> its words, with their boxes
    pages, task          all of it together, and the reply

`models` runs the three networks, and `blocks` describes the places in which one of them sees text.
The server imports `messages`, so neither that module nor this one may import any of the others.
"""
