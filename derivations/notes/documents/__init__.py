"""Files in, a sequence of headings, prose, maths and directives out."""

from derivations.notes.documents.load import find_notes, load_document, parse_document
from derivations.notes.documents.model import (
    Code,
    Directive,
    DirectiveKind,
    Document,
    DocumentError,
    Format,
    Heading,
    Label,
    Maths,
    Piece,
    Place,
    Problem,
    Prose,
    Source,
)

__all__ = [
    "Code",
    "Directive",
    "DirectiveKind",
    "Document",
    "DocumentError",
    "Format",
    "Heading",
    "Label",
    "Maths",
    "Piece",
    "Place",
    "Problem",
    "Prose",
    "Source",
    "find_notes",
    "load_document",
    "parse_document",
]
