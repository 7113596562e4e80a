"""Mark each token "for" or "against", clause by clause."""

import numpy as np
from numpy.typing import NDArray

from hemicycle.corpus.tokens import Flags, Indices, Scan
from hemicycle.models.linear.rules import PatternPairs, ReadingRules


def signs(scan: Scan, rules: ReadingRules) -> NDArray[np.float32]:
    """-1 under an odd number of reversers: in "kein Verbot von X", X keeps its +1."""
    clauses = _Clauses(scan, rules)
    reverses = scan.matches(rules.reversers)
    reverses |= clauses.completed(rules.separable_reversers) & clauses.ends
    for pairs, value in ((rules.reversing_pairs, True), (rules.cancelling_pairs, False)):
        for first, second in pairs:
            found = np.flatnonzero(scan.matches((first,)) & scan.following(scan.matches((second,))))
            reverses[found], reverses[found + 1] = value, False

    by_clause = clauses.count(reverses)
    by_clause += np.roll(by_clause, 1) * clauses.dependent(rules)
    forward = scan.matches(rules.forward_reversers) | clauses.completed(rules.comparisons)
    turns = by_clause[clauses.of_token] + clauses.count_so_far(forward)
    return np.where(turns & 1, np.float32(-1), np.float32(1))


class _Clauses:
    """A clause begins with its text, or with the mark or conjunction that ends the last one."""

    def __init__(self, scan: Scan, rules: ReadingRules) -> None:
        self._scan = scan
        starts = scan.matches(rules.conjunctions) & scan.following(
            scan.matches(rules.clause_openers)
        )
        starts |= scan.starts_text | scan.matches(rules.clause_breaks)
        self.ends: Flags = np.roll(starts, -1)
        self.of_token: Indices = np.cumsum(starts) - 1
        self._first = np.flatnonzero(starts)

    def count(self, flags: Flags) -> Indices:
        return np.bincount(self.of_token[flags], minlength=len(self._first))

    def count_so_far(self, flags: Flags) -> Indices:
        total = np.cumsum(flags)
        return np.asarray(total - (total[self._first] - flags[self._first])[self.of_token])

    def completed(self, pairs: PatternPairs) -> Flags:
        """The second words of pairs whose first word came earlier in the same clause."""
        flags = np.zeros(len(self.of_token), dtype=bool)
        for pair in pairs:
            openers, closers = (np.flatnonzero(self._scan.matches((word,))) for word in pair)
            before_clause = np.searchsorted(openers, self._first[self.of_token[closers]])
            flags[closers[np.searchsorted(openers, closers) > before_clause]] = True
        return flags

    def dependent(self, rules: ReadingRules) -> Flags:
        scan = self._scan
        comma = scan.matches((",",)) & ~scan.starts_text
        infinitive = scan.previous(scan.matches(rules.infinitive_markers))
        infinitive |= scan.matches(rules.marked_infinitives)
        opened = scan.following(scan.matches(rules.dependent_openers))[self._first]
        purpose = scan.following(scan.matches(rules.purpose_openers))[self._first]
        return np.asarray(comma[self._first] & (opened | (infinitive[self.ends] & ~purpose)))
