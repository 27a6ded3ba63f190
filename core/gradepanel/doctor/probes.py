"""Small graphs that stand in for encoders.

They are spelled out because the plain install has no package that can build one. Their tests hold their text.
"""

import numpy as np

from gradepanel.embedding.device import Device, open_session
from gradepanel.recipe import Precision
from gradepanel.values import Floats

# A convolution, then a transformer's operators, with the weights as inputs.
NETWORKS: dict[Precision, bytes] = {
    "fp32": bytes.fromhex(
        "08093ad2020a230a01780a016b1201632204436f6e762a100a077374726964657340084008a001073a000a140a01630a"
        "01731201742207526573686170653a000a1f0a01740a016712016e22124c617965724e6f726d616c697a6174696f6e3a"
        "000a130a016e0a017712017122064d61744d756c3a000a410a01710a016e0a016e12016122124d756c74694865616441"
        "7474656e74696f6e2a100a096e756d5f68656164731802a001023a0d636f6d2e6d6963726f736f66740a0e0a01611201"
        "79220447656c753a00120570726f62652a0c080310073a030240404201735a1b0a017812160a14080112100a0208020a"
        "0208030a0208400a0208405a1b0a016b12160a14080112100a0208400a0208030a0208080a0208085a130a0177120e0a"
        "0c080112080a0208400a0208405a0f0a0167120a0a08080112040a02084062170a017912120a100801120c0a0208020a"
        "0208400a02084042040a00101442110a0d636f6d2e6d6963726f736f66741001"
    ),
    "fp16": bytes.fromhex(
        "08093ad2020a230a01780a016b1201632204436f6e762a100a077374726964657340084008a001073a000a140a01630a"
        "01731201742207526573686170653a000a1f0a01740a016712016e22124c617965724e6f726d616c697a6174696f6e3a"
        "000a130a016e0a017712017122064d61744d756c3a000a410a01710a016e0a016e12016122124d756c74694865616441"
        "7474656e74696f6e2a100a096e756d5f68656164731802a001023a0d636f6d2e6d6963726f736f66740a0e0a01611201"
        "79220447656c753a00120570726f62652a0c080310073a030240404201735a1b0a017812160a14080a12100a0208020a"
        "0208030a0208400a0208405a1b0a016b12160a14080a12100a0208400a0208030a0208080a0208085a130a0177120e0a"
        "0c080a12080a0208400a0208405a0f0a0167120a0a08080a12040a02084062170a017912120a10080a120c0a0208020a"
        "0208400a02084042040a00101442110a0d636f6d2e6d6963726f736f66741001"
    ),
}
INTEGER_PRODUCT = bytes.fromhex(
    "08093a680a1a0a01610a0162120179220d4d61744d756c496e74656765723a00120570726f62655a150a016112100a0e"
    "0802120a0a0312016d0a0312016b5a150a016212100a0e0803120a0a0312016b0a0312016e62150a017912100a0e0806"
    "120a0a0312016d0a0312016e42040a00101442110a0d636f6d2e6d6963726f736f66741001"
)


def run_network(precision: Precision, device: Device) -> Floats:
    session, random = open_session(NETWORKS[precision], device), np.random.default_rng(0)
    kind = np.float16 if precision == "fp16" else np.float32
    inputs = {
        port.name: random.normal(0, 0.1 if port.name == "w" else 1, port.shape).astype(kind)
        for port in session.get_inputs()
    }
    return np.asarray(session.run(None, inputs)[0], np.float32)


def integer_products_are_exact() -> bool:
    """Return whether products are exact on the largest values that an int8 encoder multiplies, which is where
    a CPU's sums would saturate.
    """
    inputs = np.full((16, 256), 255, np.uint8)
    weights = np.tile(np.array([64, -64], np.int8), (256, 16))
    (products,) = open_session(INTEGER_PRODUCT, "cpu").run(None, {"a": inputs, "b": weights})
    return np.array_equal(products, inputs.astype(np.int32) @ weights)
