"""Lessons that check a learner's own lines.

`tasks` turns a checked derivation into questions, `judge` marks an answer, `pages` and `feedback`
write the HTML, and `server` serves it, with the checking done in `workers`.
"""
