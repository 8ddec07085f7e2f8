"""The format of stored text, for writing and for reading.

A block holds a few consecutive passages, each with the white space that follows it, separated by the byte
0xFF. A passage that does not simply continue the one before is preceded by its place: the fields of `Place`,
each ended by 0xFE. Neither byte occurs in UTF-8. A block is one frame, under its segment's dictionary.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import zstandard

BLOCK_BYTES = 3600  # a block closes past this; doubling it saves 2% of the size and adds 6 µs to each hit
_DICTIONARY_BYTES = 1 << 20
SAMPLE_CHARACTERS = 16 << 20
_MIN_SAMPLE_BYTES = 1 << 20  # with less text, a dictionary costs more than it saves
_PARAMETERS = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_LAZY,
    window_log=21,
    hash_log=20,
    chain_log=19,
    search_log=4,
    min_match=6,
    write_checksum=1,
    write_content_size=1,
)


Prepared = zstandard.ZstdCompressionDict | None


class Place(NamedTuple):
    document_id: str
    title: str
    location: str
    file: str
    date: str
    offset: int


def encode_place(place: Place, offset: int) -> bytes:
    return b"\xfe".join([*(field.encode(errors="replace") for field in place[:-1]), b"%d" % offset, b""])


def encode_block(records: list[bytes]) -> bytes:
    return b"\xff".join(records)


def passage_at(block: bytes, position: int) -> tuple[Place, int, str]:
    """The place that the passage continues from, the passage's own offset, and its text."""
    records = block.split(b"\xff", position + 1)
    placed = position
    while records[placed].find(0xFE) < 0:
        placed -= 1
    place, records[placed] = _placed(records[placed])
    return place, place.offset + len(b"".join(records[placed:position]).decode()), records[position].decode()


def passages_in(block: bytes) -> Iterator[tuple[Place, str]]:
    for record in block.split(b"\xff"):
        if 0xFE in record:  # as the first always is
            place, record = _placed(record)
        yield place, (text := record.decode())
        place = Place(*place[:-1], place.offset + len(text))


def _placed(record: bytes) -> tuple[Place, bytes]:
    id, title, location, file, date, start, text = record.split(b"\xfe")
    return Place._make((id.decode(), title.decode(), location.decode(), file.decode(), date.decode(), int(start))), text


def without_overlaps(passages: Iterable[tuple[Place, str]]) -> Iterator[tuple[Place, str]]:
    """Passages in order, each cut to start where the one before it in its document ends."""
    document, reached = None, 0
    for place, text in passages:
        repeated = max(0, reached - place.offset) if place.offset and place.document_id == document else 0
        document, reached = place.document_id, place.offset + len(text)
        yield place._replace(offset=place.offset + repeated), text[repeated:]


def train_dictionary(sample: bytes, typical: Place) -> bytes:
    """Empty where the sample is too small, or too uniform, to train on."""
    if len(sample) < _MIN_SAMPLE_BYTES:
        return b""
    pieces = [sample[start : start + BLOCK_BYTES] for start in range(0, len(sample), BLOCK_BYTES)]
    size = min(_DICTIONARY_BYTES, len(sample) // 16)
    try:
        trained = zstandard.train_dictionary(size, pieces, k=100, d=8, f=20, level=5, accel=4, split_point=1.0)  # type: ignore[arg-type]
    except zstandard.ZstdError:
        return b""
    return trained.as_bytes() + encode_place(typical, 0)  # every block starts with a place much like this


def prepare_dictionary(dictionary: bytes) -> Prepared:
    """Once for all threads, since it takes as long as compressing a megabyte."""
    if not dictionary:
        return None
    prepared = zstandard.ZstdCompressionDict(dictionary)
    prepared.precompute_compress(compression_params=_PARAMETERS)
    return prepared


def compress_blocks(blocks: list[bytes], dictionary: Prepared) -> list[bytes]:
    compressor = zstandard.ZstdCompressor(dict_data=dictionary, compression_params=_PARAMETERS)
    # One call for all, because it leaves the interpreter free for other threads throughout.
    frames = compressor.multi_compress_to_buffer(blocks)  # type: ignore[arg-type]
    return [frames[i].tobytes() for i in range(len(frames))]


def decompressor(dictionary: bytes) -> zstandard.ZstdDecompressor:
    return zstandard.ZstdDecompressor(zstandard.ZstdCompressionDict(dictionary) if dictionary else None)
