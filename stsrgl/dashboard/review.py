"""A visitor's verdicts on suspect stretches, which outlast a choice of rows and sensors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from stsrgl.fault_rows import Span

Verdicts = Mapping[Span, bool]  # True for an accepted fault, and False for a rejected one


@dataclass(frozen=True)
class Excerpt:
    """The chosen `rows` and `columns` of a whole table. Verdicts are kept in the whole's terms."""

    rows: range
    columns: Sequence[int]

    def seen(self, verdicts: Verdicts) -> dict[Span, bool]:
        """The verdicts that reach into this part, in its positions."""
        return {
            inside: accepted
            for span, accepted in verdicts.items()
            if (inside := self._inside(span))
        }

    def judged(self, verdicts: Verdicts, spans: Iterable[Span], accepted: bool | None) -> Verdicts:
        """`verdicts` with a new one on some spans of this part. None takes the old one back."""
        listed, start = list(spans), self.rows.start
        cells = {span[:3] for span in listed}
        kept = {
            span: verdict
            for span, verdict in verdicts.items()
            if not (inside := self._inside(span)) or inside[:3] not in cells
        }
        return kept | {
            Span(self.columns[column], first + start, last + start, kind, size): accepted
            for column, first, last, kind, size in listed
            if accepted is not None
        }

    def _inside(self, span: Span) -> Span | None:
        start = self.rows.start
        first, last = max(span.first, start), min(span.last, self.rows.stop - 1)
        if first > last or span.column not in self.columns:
            return None
        column = self.columns.index(span.column)
        return span._replace(column=column, first=first - start, last=last - start)


def accepted_of(verdicts: Verdicts) -> tuple[Span, ...]:
    """The accepted spans in order of time, whichever was accepted first."""
    accepted = (span for span, verdict in verdicts.items() if verdict)
    return tuple(sorted(accepted, key=lambda span: (span.first, span.column, span.last)))
