"""Bytes to text, and text to lines."""

import re

import chardet
import polars as pl

from bpstudio import progress
from bpstudio.data.doubts import Doubt
from bpstudio.errors import StudioError
from bpstudio.wording import quoted

# Left unrestricted, a detector reads the °C in a file of numbers as Chinese.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK_CHARACTERS = 4_000_000
# Other alphabets come out as runs of accented letters, or as signs in the midst of a word.
_NOT_WESTERN = re.compile(
    r"[^\0-\x7f\xa0°µ²³±·×–—…]{3,}|(?<![A-Za-zÀ-ÿ])[À-ÿ]{2}(?![A-Za-zÀ-ÿ])"
    r"|[ƒ†‡ˆ‹›˜¡¢¤¥¦¨¬¯¶¸¹¼¾¿÷][A-Za-zÀ-ÿ]+|(?<=[A-Za-z])[³±£][a-zÀ-ÿ]+|[ìðþýÐÞÝ]\w+"
)


def decode(name: str, content: bytes, encoding: str | None, notes: list[str]) -> tuple[str, str]:
    """Return the text, with every line ending in \\n alone, and the encoding that it was in."""
    guessed = encoding is None
    if (zeros := content.find(bytes(4))) >= 0 and content[:zeros].count(0) * 4 <= zeros:
        line = content.count(b"\n", 0, zeros) + 1
        note = (
            f"Skipped zero bytes from line {line} on, as a power cut leaves. Check the rows there."
        )
        notes.append(note if content[zeros - 1] in b"\r\n" else Doubt(note))
        content = re.sub(rb"\0{4,}", b"\n", re.sub(rb"(?m)^\0{4,}", b"", content))
    if encoding is None:
        found = chardet.detect(
            content, include_encodings=_ENCODINGS, max_bytes=max(len(content), 1)
        )
        encoding = found["encoding"]
    if encoding is None:
        raise StudioError(
            f"{name} holds binary data, not a table of text. Save the table as CSV and open that, "
            "or set the encoding if it is text."
        )
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise StudioError(
            f"Line {line} of {name} is not {encoding} text. "
            "Set the encoding to the one that the file was saved in, or save it as UTF-8."
        ) from None
    if guessed and encoding.lower().endswith("1252") and not text.isascii():
        notes.append(_note_on_cp1252(text))
    elif guessed and "16" in encoding:
        notes.append(f"The text is not UTF-8, and is read as {encoding.lower()}.")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff"), encoding.lower()


def _note_on_cp1252(text: str) -> str:
    note = "The text is not UTF-8, and is read as cp1252."
    if not (found := _NOT_WESTERN.search(text, 0, _BLOCK_CHARACTERS)):
        return f"{note} Set the encoding if letters look wrong."
    line = text.count("\n", 0, found.start()) + 1
    word = re.split(r"[\s,;]", text[max(found.start() - 20, 0) : found.start()])[-1] + found[0]
    return Doubt(
        f"{note} That gives {quoted(word)} on line {line}. If this is garbled, set the encoding: "
        "cp1251 for Cyrillic, cp1250 for Central European, shift_jis or gbk, for example."
    )


def lines_of(text: str) -> pl.Series:
    """Split a text into lines a block at a time, so that a big one is not copied whole."""
    blocks, start = [pl.Series(dtype=pl.String)], 0
    while start < len(text):
        progress.check_cancelled(0.15 + 0.1 * start / len(text))
        stop = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        # After a line of ours, or polars would take a start such as x^2 for the mark of zlib.
        blocks.append(pl.read_lines(b"\n" + text[start:stop].encode()).to_series().slice(1))
        start = stop
    return pl.concat(blocks)
