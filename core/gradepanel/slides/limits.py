"""The largest inputs that are read. Each is well above real use, and is checked before the work it guards."""

from gradepanel.reasons import NotGradable

MAX_SLIDE_PIXELS = 200_000_000_000
MAX_SLIDE_MM2 = 6_000
MAX_SLIDE_SIDE_MM = 200
MAX_OVERVIEW_SOURCE_PIXELS = 20_000_000_000
MAX_CHUNK_PIXELS = 150_000_000
MAX_CHUNKS = 5_000_000
MAX_LOST_CHUNKS = 1_000
MAX_TIFF_IMAGES = 256
MAX_TILES = 250_000
MAX_PATCH_PIXELS = 25_000_000
MAX_MASK_PIXELS = 80_000_000
MAX_GEOJSON_BYTES = 64_000_000
MAX_ENTRIES = 2_000
MAX_INDEX_BYTES = 4_000_000
MAX_UNPACKED_BYTES = 50_000_000_000
MAX_EXPANSION = 200


def refuse_above(limit: float, value: float, what: str, mend: str) -> None:
    if value > limit:
        raise NotGradable(
            "too_large", f"{what} is {value:,.0f}; the limit is {limit:,}. {mend}", value, limit
        )
