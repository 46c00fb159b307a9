"""Turns a free-form handoff note into a baton: outline it, sort it, then fit it to the caps."""

from handsoff.baton.importer.note import MAX_NOTE_BYTES, Imported, import_note

__all__ = ["MAX_NOTE_BYTES", "Imported", "import_note"]
