"""Statements as plain text for a terminal."""

from derivations.language.node import Node


def to_text(node: Node) -> str:
    if hasattr(node, "renamed") or type(node).__name__ == "Num":
        return str(node.args[0])
    return f"{type(node).__name__}({', '.join(map(str, node.args))})"
