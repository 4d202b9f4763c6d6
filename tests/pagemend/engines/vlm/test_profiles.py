import pytest

from pagemend.engines.vlm.profiles import FOLDER_PROFILE, OLMOCR, choose_profile
from pagereader.errors import UsageError


@pytest.mark.parametrize(
    ("model", "profile"),
    [
        ("allenai/olmOCR-7B-0225-preview", "olmocr"),
        ("allenai/olmOCR-2-7B-1025-FP8", "olmocr-2"),
        ("allenai/olmOCR-7B-0725-FP8", "olmocr-0725"),
        ("allenai/olmOCR-7B-0825", "olmocr-0825"),
        ("lightonai/LightOnOCR-3-0.8B", "lightonocr-3"),
        ("lightonai/LightOnOCR-3-1B", "lightonocr-3-1b"),
        ("/weights/DotsMOCR", "dots-ocr"),
        ("infly/Infinity-Parser-7B", "generic"),
        ("olmocr", "olmocr-2"),
        ("/models/granite-docling-258M", "granite-docling"),
        ("lightonai/LightOnOCR-1B-1025", "plain"),
        ("Qwen/Qwen2.5-VL-7B-Instruct", "generic"),
        ("/home/olmocr/models/Qwen2.5-VL", "generic"),
        ("/hub/models--allenai--olmOCR-7B-0225-preview/snapshots/0a1b", "olmocr"),
        ("x" * 5000, "generic"),
    ],
    ids=lambda value: value[:40],
)
def test_the_models_name_picks_the_profile(model, profile):
    assert choose_profile(None, model).name == profile


def test_a_choice_beats_the_folder_which_beats_the_name(tmp_path):
    folder = tmp_path / "granite-docling-tuned"
    folder.mkdir()
    (folder / FOLDER_PROFILE).write_text('base = "olmocr"\nlongest_side = 512')
    tuned = choose_profile(None, str(folder))
    assert (tuned.prompt, tuned.longest_side) == (OLMOCR.prompt, 512)
    assert choose_profile("plain", str(folder)).name == "plain"


def test_olmocr_releases_differ_in_prompt_and_order():
    first, second = (choose_profile(None, f"olmOCR-7B-{release}") for release in ("0725", "0825"))
    assert first.prompt == second.prompt
    assert "tables to markdown.\nReturn your output" in first.prompt
    assert (OLMOCR.image_first, first.image_first, second.image_first) == (True, True, False)


def test_a_model_that_the_first_release_tuned_keeps_the_prompt_first(tmp_path):
    written = (
        'base = "olmocr"\nname = "olmocr"\nlongest_side = 1024\ncontext_tokens = 8192\nrevision = "0a1b"\n'
    )
    (tmp_path / FOLDER_PROFILE).write_text(written)
    assert not choose_profile(None, str(tmp_path)).image_first
    (tmp_path / FOLDER_PROFILE).write_text(written + "image_first = true")
    assert choose_profile(None, str(tmp_path)).image_first


def test_a_users_profile_is_named_for_its_file(tmp_path):
    file = tmp_path / "my model.toml"
    file.write_text('prompt = "Read {this}: {anchor}"\ntemperatures = [0]\n[request]\ntop_p = 0.9')
    profile = choose_profile(str(file))
    assert (profile.name, profile.anchored, profile.request) == ("my-model", True, {"top_p": 0.9})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("promt = 'x'", "promt"),
        ("longest_side = 0", "longest_side"),
        ("base = 'nope'", "olmocr-2"),
        ("= 1", "line 1"),
        ("constrained = true", "json"),
        (None, "neither"),
    ],
)
def test_a_bad_profile_says_what_is_wrong(tmp_path, text, cause):
    if text:
        (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        choose_profile(str(tmp_path / "bad.toml"))


def test_a_profile_saved_with_a_bom_is_read_and_an_empty_one_is_refused(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text("longest_side = 1600", encoding="utf-8-sig")
    assert choose_profile(str(file), "any").longest_side == 1600
    file.write_text("")
    with pytest.raises(UsageError, match="empty"):
        choose_profile(str(file), "any")
