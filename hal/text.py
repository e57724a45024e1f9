"""Users' text files, however their editor saved them."""

import json


def decode(data: bytes) -> str:
    """Decode UTF-8 or UTF-16, with or without a byte-order mark. Bytes that are neither become U+FFFD."""
    return data.decode(json.detect_encoding(data), errors="replace")
