"""Text for tokenizers: sentences in several scripts, and awkward strings."""

import random

SCRIPTS = [
    "It's 3.14 o'clock; we'll see what they've got, won't we?  I'M OK.\n\n\tdef f(x): return x**2",
    "Ça coûte 12,50 € à Zürich — İstanbul'da straße ǅ ﬁn naïve Tiếng Việt.",
    "Съешь ещё этих мягких французских булок, да выпей же чаю. ΟΔΥΣΣΕΥΣ ήρθε στο σπίτι.",
    "今天天气很好，我们去公园散步吧。ＡＢＣ１２３ 東京タワーへ行きました、ｶﾞｷﾞ。",  # noqa: RUF001
    "오늘은 날씨가 정말 좋습니다. \u1112\u1161\u11ab\u1100\u1173\u11af",
    "مرحبًا بالعالم، كيف حالك؟ ١٢٣ שָׁלוֹם עוֹלָם",
    "नमस्ते दुनिया, क्षत्रिय स्त्री। สวัสดีครับ น้ำ",
    "👨\u200d👩\u200d👧\u200d👦 🇩🇪🇫🇷🇺 👍🏽 ❤\ufe0f 1\ufe0f\u20e3 e\u0301\u0323",
]
PARTS = [
    *" \t\n\r\x0b\x0c\x1c\x1f\x85\xa0\u2003\u2028\u3000\u200b\u200d\ufeff\ufffd\xad\0\x7f",
    *"aeZ09²Ⅷ½.,!?'-#<>[]|_▁Ġé\u0301\u0600ß中한ั😀\ue000\U0002b820",
    *[
        "  ",
        "\r\n",
        "'s",
        "'ll",
        "'re",
        "'T",
        "##",
        "-------",
        "do not",
        "n't",
        "x" * 101,
        "<0x41>",
    ],
    *["<s>", "</s>", "<unk>", "<mask>", "[MASK]", "[UNK]", "<|endoftext|>", "<|im_start|>"],
    *["<extra_id_1>", "<extra_id_10>", "＜/s＞", "＜unk＞"],  # noqa: RUF001
    *" ".join(SCRIPTS).split(" "),
]


def awkward(count):
    rng = random.Random(0)
    return ["".join(rng.choices(PARTS, k=rng.randrange(12))) for _ in range(count)]
