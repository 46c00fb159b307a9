"""Untrusted Markdown as a tree of harmless elements. No HTML is ever sent, or parsed by the page.

A node is a string, which is text, or `[tag, attributes, *children]`.
"""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

Node = list[Any]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# A line such as `[todo]: later` is a definition to Markdown, and would not be shown.
_PARSER.disable("reference")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.I)
_DEEPEST = 40


def web_address(text: str) -> str | None:
    return text if _WEB_ADDRESS.fullmatch(text) else None


def _element(token: Token) -> Node:
    if token.type == "heading_open":
        return ["h4", {}]
    if token.type == "ordered_list_open":
        return ["ol", {"start": token.attrs.get("start", 1)}]
    if token.type in ("link_open", "image"):
        target = str(token.attrs.get("href") or token.attrs.get("src") or "")
        return ["a", {"href": target}] if web_address(target) else ["span", {"target": target}]
    return ["span" if token.hidden else token.tag, {}]


def _leaf(token: Token) -> Node | str:
    match token.type:
        case "softbreak" | "hardbreak" | "hr":
            return [token.tag, {}]
        case "code_inline":
            return ["code", {}, token.content]
        case "fence" | "code_block":
            return ["pre", {}, token.content.removesuffix("\n")]
        case "image":
            return [*_element(token), f"[image: {token.content}]"]
    return token.content


def tree(text: str) -> list[Node | str]:
    blocks = _PARSER.parse(text)
    # The parser leaves out what is nested past its limit.
    if any(block.level >= _PARSER.options["maxNesting"] - 1 for block in blocks):
        return [["pre", {}, text]]
    root: Node = []
    path = [root]
    for block in blocks:
        for token in (block.children or ()) if block.type == "inline" else [block]:
            if token.nesting < 0:
                path.pop()
            elif token.nesting == 0:
                path[-1].append(_leaf(token))
            elif len(path) > _DEEPEST:
                path.append(path[-1])
            else:
                path[-1].append(element := _element(token))
                path.append(element)
    return root
