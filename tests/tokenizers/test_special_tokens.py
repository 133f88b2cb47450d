"""Adding tokens, and saving a folder for `transformers`."""

import base64
import json
import pickle
import shutil

import pytest
import tokenizers
from huggingface_hub.errors import EntryNotFoundError

from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from tests import release_1, samples
from tests.processes import run

CORPUS = [samples.prose(5000).decode(), "é é é"]
NEW = ["<tool>", "two words", "中文字"]
TEXTS = ["a<tool>b two words, 中文字<eos> the <tool> ", CORPUS[0][:300]]


@pytest.fixture(scope="module")
def tok():
    return train(CORPUS, vocab_size=400, special_tokens=["<eos>"])


def saved(tokenizer, folder, **roles):
    tokenizer.save(folder, **roles)
    return json.loads((folder / "tokenizer_config.json").read_text())


def agrees_with_both_releases(tokenizer, folder):
    tokenizer.save(folder)
    text = (folder / "tokenizer.json").read_text("utf-8")
    ids = tokenizer.encode_batch(TEXTS, allow_special=True)
    assert [found.ids for found in tokenizers.Tokenizer.from_str(text).encode_batch(TEXTS)] == ids
    return release_1.save_and_encode(text, TEXTS)[1] == ids


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("model", ["bpe", "wordpiece", "unigram"])
def test_new_tokens_get_the_next_ids(model, special, tmp_path):
    old = train(CORPUS, model, 400, special_tokens=["<eos>"])
    size = len(old.vocab)
    new = old.with_tokens(NEW[:1], special=special).with_tokens(NEW + NEW, special=special)
    assert new.vocab == old.vocab | dict(zip(NEW, range(size, size + 3), strict=True))
    assert len(old.vocab) == size
    assert new.encode(CORPUS[0]) == old.encode(CORPUS[0])
    for number, token in enumerate(NEW, size):
        assert new.encode(token, allow_special=True) == [number]
        assert (number in new.encode(token)) is not special
        assert new.decode([number], skip_special_tokens=False) == token
    assert agrees_with_both_releases(new, tmp_path)


def test_ids_follow_the_highest_where_there_are_gaps(tmp_path):
    path = tmp_path / "ranks"
    path.write_text("".join(f"{base64.b64encode(bytes([n])).decode()} {n}\n" for n in range(256)))
    new = Tokenizer.from_tiktoken(path, r"\s+|\S+", {"<eos>": 258}).with_tokens(NEW)
    assert [new.vocab[token] for token in NEW] == [259, 260, 261]
    assert new.decode(new.encode(TEXTS[0])) == TEXTS[0]
    assert agrees_with_both_releases(new, tmp_path)
    with pytest.raises(TokenizerError, match="other bytes"):
        new.with_tokens(["café"])


def test_a_file_in_format_2_takes_tokens(tok, tmp_path):
    tok.save(tmp_path)
    text, _ = release_1.save_and_encode((tmp_path / "tokenizer.json").read_text("utf-8"), [])
    new = Tokenizer(text).with_tokens(NEW, special=True)
    ids = tok.with_tokens(NEW, special=True).encode_batch(TEXTS, allow_special=True)
    assert new.encode_batch(TEXTS, allow_special=True) == ids
    new.save(tmp_path)
    text = (tmp_path / "tokenizer.json").read_text("utf-8")
    assert release_1.save_and_encode(text, TEXTS)[1] == ids


def test_known_tokens_keep_their_ids(tok):
    assert tok.with_tokens(["<eos>", "a"]).vocab == tok.vocab
    assert tok.with_tokens("<eos>").special_tokens == {"<eos>": 0}
    assert "<a>" in tok.with_tokens("<a>").with_tokens("<a>", special=True).special_tokens
    assert tok.with_tokens({"<b>", "<a>"}).encode("<a><b>") == [400, 401]
    assert tok.decode(tok.with_tokens("café").encode("é")) == "é"


@pytest.mark.parametrize(
    ("token", "special", "cause"),
    [("", False, "empty"), ("é", False, "other bytes"), ("a", True, "ordinary token")],
)
def test_a_token_that_would_change_plain_text_is_refused(tok, token, special, cause):
    with pytest.raises(TokenizerError, match=cause):
        tok.with_tokens([token], special=special)


@pytest.mark.parametrize(
    ("specials", "end", "padding"),
    [
        (["<|endoftext|>"], "<|endoftext|>", "<|endoftext|>"),
        (["<s>", "</s>", "<pad>"], "</s>", "<pad>"),
        (["[PAD]", "[EOS]"], "[EOS]", "[PAD]"),
        (["<tool>"], None, None),
    ],
)
def test_a_folder_names_the_end_and_the_padding(specials, end, padding, tmp_path):
    config = saved(train(["ab"], special_tokens=specials), tmp_path)
    assert (config.get("eos_token"), config.get("pad_token")) == (end, padding)
    assert config["tokenizer_class"] == "PreTrainedTokenizerFast"
    assert list(Tokenizer.from_pretrained(tmp_path).special_tokens) == specials


def test_the_caller_may_name_them(tok, tmp_path):
    tok = tok.with_tokens(["<stop>", "<fill>"], special=True)
    config = saved(tok, tmp_path, eos_token="<stop>", pad_token="<fill>")
    assert (config["eos_token"], config["pad_token"]) == ("<stop>", "<fill>")
    with pytest.raises(TokenizerError, match="'<no>' is not a special token"):
        tok.save(tmp_path, eos_token="<no>")
    with pytest.raises(ValueError, match="only a folder"):
        tok.save(tmp_path / "file.json", eos_token="<stop>")


def test_a_loaded_config_is_carried_along(tok, tmp_path):
    tok.with_tokens("<stop>", special=True).save(f"{tmp_path}/old/")
    loaded = {"eos_token": {"content": "<stop>"}, "chat_template": "x", "added_tokens_decoder": {}}
    (tmp_path / "old/tokenizer_config.json").write_text(json.dumps(loaded), "utf-8-sig")
    new = pickle.loads(pickle.dumps(Tokenizer.from_pretrained(tmp_path / "old").with_tokens(NEW)))
    config = saved(new, tmp_path)
    assert (config["eos_token"], config["chat_template"]) == ("<stop>", "x")
    listed = config["added_tokens_decoder"]
    assert {token["content"]: int(number) for number, token in listed.items()} == {
        token: new.vocab[token] for token in ["<eos>", "<stop>", *NEW]
    }


def test_chat_templates_in_files_are_carried_along(tok, tmp_path):
    templates = {"chat_template.jinja": "é\r\n", "additional_chat_templates/tools.jinja": "y"}
    tok.save(f"{tmp_path}/old/")
    (tmp_path / "old/additional_chat_templates").mkdir()
    for name, text in templates.items():
        (tmp_path / "old" / name).write_bytes(text.encode())
    new = pickle.loads(pickle.dumps(Tokenizer.from_pretrained(tmp_path / "old").with_tokens(NEW)))
    new.save(tmp_path)
    assert {name: (tmp_path / name).read_bytes().decode() for name in templates} == templates


def test_a_name_on_the_hub_brings_its_chat_template(tok, tmp_path, monkeypatch):
    def download(name, file_name, revision):
        if not (tmp_path / name / file_name).exists():
            raise EntryNotFoundError(file_name)
        return shutil.copy(tmp_path / name / file_name, tmp_path / "cache")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    tok.save(f"{tmp_path}/owner/model/")
    (tmp_path / "owner/model/chat_template.jinja").write_text("x")
    (tmp_path / "cache").mkdir()
    Tokenizer.from_pretrained("owner/model").save(tmp_path)
    assert (tmp_path / "chat_template.jinja").read_text() == "x"


def test_the_chat_template_of_a_folder_gives_way_only_to_a_loaded_one(tok, tmp_path):
    path = tmp_path / "chat_template.jinja"
    path.write_text("present")
    tok.save(tmp_path)
    assert path.read_text() == "present"
    tok.save(f"{tmp_path}/old/")
    (tmp_path / "old/tokenizer_config.json").write_text('{"chat_template": "loaded"}')
    Tokenizer.from_pretrained(tmp_path / "old").save(tmp_path)
    assert path.read_text() == "loaded"
    named = [{"name": "tools", "template": "other"}, {"name": "default", "template": "listed"}]
    (tmp_path / "old/tokenizer_config.json").write_text(json.dumps({"chat_template": named}))
    Tokenizer.from_pretrained(tmp_path / "old").save(tmp_path)
    assert path.read_text() == "listed"


def test_an_older_file_of_roles_is_read_and_then_overruled(tok, tmp_path):
    tok.with_tokens("<stop>", special=True).save(tmp_path / "tokenizer.json")
    (tmp_path / "special_tokens_map.json").write_text('{"eos_token": {"content": "<stop>"}}')
    old = Tokenizer.from_pretrained(tmp_path)
    (tmp_path / "copy").mkdir()
    assert saved(old, tmp_path / "copy")["eos_token"] == "<stop>"
    assert "added_tokens_decoder" in saved(old, tmp_path, eos_token="<eos>")
    assert saved(Tokenizer.from_pretrained(tmp_path), tmp_path / "copy")["eos_token"] == "<eos>"


def test_a_config_names_no_token_of_an_earlier_tokenizer(tok, tmp_path):
    present = {
        "additional_special_tokens": ["<gone>", {"content": "<eos>"}],
        "extra_special_tokens": {"image_token": "<gone>", "turn_token": "<eos>"},
        "image_token": "<gone>",
        "add_bos_token": False,
    }
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(present))
    config = saved(tok, tmp_path)
    assert {key: config[key] for key in present if key in config} == {
        "additional_special_tokens": ["<eos>"],
        "extra_special_tokens": {"turn_token": "<eos>"},
        "add_bos_token": False,
    }


def test_a_config_in_the_folder_keeps_its_other_settings(tok, tmp_path):
    path = tmp_path / "tokenizer_config.json"
    path.write_text("{")
    with pytest.raises(TokenizerError, match=r"tokenizer_config\.json is not valid JSON"):
        tok.save(tmp_path)
    assert list(tmp_path.iterdir()) == [path]
    path.write_text('{"chat_template": "x", "bos_token": "<gone>", "tokenizer_class": "Other"}')
    config = saved(tok, tmp_path)
    assert (config["chat_template"], config.get("bos_token")) == ("x", None)
    assert config["tokenizer_class"] == "PreTrainedTokenizerFast"


def test_the_command_trains_into_a_folder_and_spares_what_is_there(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "ab ab"}\n')
    arguments = ["train", f"{tmp_path}/a.jsonl", "--field", "body", "--template", "$A <stop>"]
    arguments += ["-o", f"{tmp_path}/out/"]
    run("bpe-tokenizer", *arguments)
    assert "exists" in run("bpe-tokenizer", *arguments, status=1).stderr
    config = json.loads((tmp_path / "out/tokenizer_config.json").read_text())
    assert config["eos_token"] == "<stop>"
    expected = train([tmp_path / "a.jsonl"], template="$A <stop>", field="body")
    assert Tokenizer.from_pretrained(tmp_path / "out").vocab == expected.vocab


def test_saving_again_keeps_the_end_token_and_takes_up_a_new_padding_token(tok, tmp_path):
    tok = tok.with_tokens("<stop>", special=True)
    tok.save(tmp_path, eos_token="<stop>")
    for again in tok, Tokenizer.from_pretrained(tmp_path):
        config = saved(again.with_tokens("<pad>", special=True), tmp_path)
        assert (config["eos_token"], config["pad_token"]) == ("<stop>", "<pad>")
