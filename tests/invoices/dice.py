"""The seeded choices that an invoice is made from."""


class Dice:
    """Seeded choices, which remembers the named ones that came up."""

    def __init__(self, random):
        self.random = random
        self.features = set()

    def chance(self, share):
        return self.random.random() < share

    def feature(self, name, share):
        if came_up := self.chance(share):
            self.features.add(name)
        return came_up

    def one_of(self, **shares):
        """At most one of the features comes up. Returns its name, or None."""
        weights = [*shares.values(), 1 - sum(shares.values())]
        [name] = self.random.choices([*shares, None], weights)
        if name:
            self.features.add(name)
        return name

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, low, high):
        return self.random.randint(low, high)

    def digits(self, count):
        return str(self.between(10 ** (count - 1), 10**count - 1))

    def code(self, pattern):
        """The pattern, with a digit for each # and a letter for each @."""
        marks = {"#": "0123456789", "@": "ABCDEGKLMNPRSTVXZ"}
        return "".join(self.pick(*marks.get(mark, mark)) for mark in pattern)

    def any(self, *names):
        return not self.features.isdisjoint(names)

    def __contains__(self, name):
        return name in self.features
