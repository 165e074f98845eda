"""Writing on a sheet, from the top down."""

from tests.invoices.sheet import ASCENT, Band, Text, width_of, wrap

FOOTER_HEIGHT = 75


class Pen:
    """Writes down the sheet. `y` is the top of the next line."""

    def __init__(self, sheet, style):
        self.sheet, self.style = sheet, style
        self.page, self.y = 1, 45
        self.left, self.right = style.margin, sheet.width - style.margin
        self.line = style.size * style.leading

    def write(self, text, span, align="left", *, down=0, bold=False, size=None, **marks):
        if not text:
            return
        style = self.style
        doubled = bold and style.doubled
        font, size = style.bold if bold and not doubled else style.font, size or style.size
        spare = span[1] - span[0] - width_of(text, font, size)
        left = span[0] + spare * {"left": 0, "centre": 0.5, "right": 1}[align]
        baseline = self.y + down + ASCENT * size + 0.5
        placed = Text(text, self.page, left, baseline, font, size, doubled=doubled, **marks)
        self.sheet.texts.append(placed)

    def paragraph(self, text):
        for line in wrap(text, self.style.font, self.style.size, self.right - self.left):
            if not self.has_room(1):
                self.turn_page()
            self.write(line, (self.left, self.right))
            self.y += self.line

    def fitting(self, texts, span, size=None):
        """The font's size, made smaller if the texts would not fit the span even in bold."""
        widest = max(width_of(text, self.style.bold, 1) for text in texts)
        return min(size or self.style.size, (span[1] - span[0]) / widest)

    def block(self, lines, span, align="left", headed=True):
        """Writes lines under one another without moving on, and returns their height."""
        for number, line in enumerate(lines):
            place = {"down": number * self.line, "size": self.fitting(lines, span)}
            self.write(line, span, align, bold=headed and number == 0, **place)
        return len(lines) * self.line

    def shade(self, height, grey):
        band = Band(self.page, self.left, self.y, self.right - self.left, height, grey)
        self.sheet.bands.append(band)

    def rule(self):
        self.shade(0.4, 0.4)

    def upright(self, left, height):
        self.sheet.bands.append(Band(self.page, left, self.y, 0.4, height, 0.4))

    def has_room(self, lines):
        needed = lines * self.line + 4 * self.style.padding
        return self.y + needed < self.sheet.height - FOOTER_HEIGHT

    def turn_page(self):
        self.sheet.page_count += 1
        self.page, self.y = self.page + 1, 70
