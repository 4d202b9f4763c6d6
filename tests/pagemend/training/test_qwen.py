"""The default model's architecture and processor, tiny and with random weights."""

import io
import json
import shutil

import pytest
from PIL import Image

from pagemend.engines.vlm.profiles import OLMOCR, choose_profile
from pagemend.training.options import Hyperparameters
from pagemend.training.shards import DESCRIPTION, Example, encode_shard
from pagereader.errors import UsageError

pytestmark = pytest.mark.train

SPECIAL = [
    "<|im_start|>",
    "<|im_end|>",
    "<|vision_start|>",
    "<|vision_end|>",
    "<|image_pad|>",
    "<|video_pad|>",
]
CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{% for part in message.content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}"
    "{% endfor %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def example(number, prompt="Read this page."):
    image = io.BytesIO()
    Image.new("RGB", (791, 1024), (number, 255, 255)).save(image, "JPEG")
    answer = json.dumps({"natural_text": f"Page {number} of the ledger."})
    return Example("a.pdf", number, image.getvalue(), prompt, answer, "", "vlm:olmocr", False)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    import tokenizers
    import transformers as hf

    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokenizer = hf.Qwen2Tokenizer(vocab={letter: at for at, letter in enumerate(alphabet)}, merges=[])
    tokenizer.add_tokens(SPECIAL, special_tokens=True)
    _, end, vision_start, vision_end, image, video = tokenizer.convert_tokens_to_ids(SPECIAL)
    config = hf.Qwen2VLConfig(
        text_config={
            "vocab_size": len(tokenizer),
            "hidden_size": 64,
            "intermediate_size": 128,
            "num_hidden_layers": 2,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
            "bos_token_id": None,
            "eos_token_id": end,
            "rope_parameters": {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [2, 3, 3]},
        },
        vision_config={"depth": 1, "embed_dim": 32, "hidden_size": 64, "num_heads": 2},
        vision_start_token_id=vision_start,
        vision_end_token_id=vision_end,
        image_token_id=image,
        video_token_id=video,
    )
    folder = tmp_path_factory.mktemp("base")
    hf.set_seed(0)
    hf.Qwen2VLForConditionalGeneration(config).save_pretrained(folder)
    parts = (hf.Qwen2VLImageProcessor(), tokenizer, hf.Qwen2VLVideoProcessor())
    hf.Qwen2VLProcessor(*parts, chat_template=CHAT_TEMPLATE).save_pretrained(folder)
    return folder


@pytest.fixture
def dataset(tmp_path):
    splits = {"train": [*map(example, range(8)), example(8, "Too long. " * 100)], "validation": [example(9)]}
    for name, examples in splits.items():
        (tmp_path / name).write_bytes(encode_shard(examples))
    (tmp_path / DESCRIPTION).write_text(
        json.dumps({"digest": "", "shards": {name: [name] for name in splits}})
    )
    return tmp_path


def test_the_loss_falls_on_the_answer_alone(base):
    from transformers import AutoProcessor

    from pagemend.training.encoding import IGNORED, encode

    processor = AutoProcessor.from_pretrained(base)
    inputs = encode(processor, example(1), 1024)
    assert (inputs["input_ids"] == processor.image_token_id).sum() == 28 * 37
    assert "<|vision_end|>Read this page." in processor.decode(inputs["input_ids"][0])
    assert (
        processor.decode(inputs["labels"][inputs["labels"] != IGNORED]) == example(1).answer + "<|im_end|>\n"
    )


def test_a_stopped_run_goes_on_and_its_model_gets_the_anchored_profile(base, dataset, monkeypatch):
    import transformers

    from pagemend.training import finetune as module

    class Stop(transformers.TrainerCallback):
        def on_save(self, *_, **__):
            raise KeyboardInterrupt

    out = dataset / "model"
    recipe = Hyperparameters(str(base), steps=12, batch=2, learning_rate=3e-3, image_size=224, max_tokens=500)
    monkeypatch.setattr(module, "STEPS_BETWEEN_CHECKPOINTS", 5)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("transformers.trainer.DEFAULT_CALLBACKS", [transformers.DefaultFlowCallback, Stop])
        module.finetune(dataset, out, recipe)
    assert (out / "checkpoints/checkpoint-5").is_dir()
    with pytest.raises(UsageError, match="other data or settings"):
        module.finetune(dataset, out, recipe._replace(steps=13))

    begun_earlier = shutil.copytree(out, dataset / "earlier")  # As release 0.1.0 left a stopped run.
    record = json.loads((out / module.RECORD).read_text())
    (begun_earlier / module.RECORD).write_text(
        json.dumps({key: record[key] for key in ("recipe", "dataset")})
    )
    module.finetune(dataset, begun_earlier, recipe)
    assert not choose_profile(None, str(begun_earlier)).image_first

    losses = module.finetune(dataset, out, recipe)
    unbroken = module.finetune(dataset, dataset / "unbroken", recipe)
    assert losses[12] < losses[5] < losses[0]
    assert losses == pytest.approx(unbroken, rel=0.01)
    profile = choose_profile(None, str(out))
    assert (profile.prompt, profile.answer, profile.longest_side) == (OLMOCR.prompt, "json", 224)
    assert profile.image_first
    assert transformers.AutoModelForImageTextToText.from_pretrained(out).config.text_config.use_cache
    with pytest.raises(UsageError, match="already holds"):
        module.finetune(dataset, out, recipe)


def test_a_set_of_one_document_trains_without_a_held_out_loss(base, dataset):
    from pagemend.training.finetune import finetune

    shards = {"train": ["train"], "validation": []}
    (dataset / DESCRIPTION).write_text(json.dumps({"digest": "", "shards": shards}))
    assert (
        finetune(dataset, dataset / "model", Hyperparameters(str(base), steps=1, batch=1, image_size=224))
        == {}
    )
    assert (dataset / "model/model.safetensors").exists()
