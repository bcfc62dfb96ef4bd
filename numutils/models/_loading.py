"""A model whose tokenizer is ready at once and whose weights load on first use."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import tokenizers
import torch
import transformers
from huggingface_hub.utils import disable_progress_bars
from safetensors import SafetensorError

from numutils._progress import progress
from numutils._provenance import loaded_models
from numutils.errors import InputError, NotApplicable
from numutils.models._anatomy import blocks
from numutils.models._checkpoint import Checkpoint, find_checkpoint
from numutils.models._devices import choose_device, choose_dtype, device_map
from numutils.models._numbers import NumberTokens, find_number_tokens


@dataclasses.dataclass(eq=False, repr=False)
class LanguageModel:
    """Made by `load_model`. Layer 0 is the first block's input and layer i is block i's output;
    the last layer includes the final norm, as in transformers' `hidden_states`."""

    _checkpoint: Checkpoint
    config: Any
    tokenizer: Any
    device: str
    dtype: str
    _trust_remote_code: bool = False
    _random: tuple[str, int] | None = None

    def __repr__(self) -> str:
        return f"LanguageModel({self.label!r})"

    @property
    def name(self) -> str:
        return self._checkpoint.name

    @property
    def revision(self) -> str:
        """The Hub commit, or a fingerprint of the local folder."""
        return self._checkpoint.revision

    @property
    def label(self) -> str:
        """A short name for tables and figures."""
        source = self._checkpoint
        name = source.folder.resolve().name if source.is_local else source.name.split("/")[-1]
        return f"{name} (random {self._random[0]})" if self._random else name

    @property
    def n_layers(self) -> int:
        return int(self.config.get_text_config().num_hidden_layers)

    @functools.cached_property
    def numbers(self) -> NumberTokens:
        return find_number_tokens(self.tokenizer, self.label)

    @functools.cached_property
    def network(self) -> Any:
        """The transformers model, with its head, in evaluation mode and without gradients."""
        self._require_causal()
        if self._random is None:
            network = self._pretrained()
        else:
            part, seed = self._random
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(seed)
                network = transformers.AutoModelForCausalLM.from_config(
                    self.config, dtype=torch.float32, trust_remote_code=self._trust_remote_code
                )
            if part == "blocks":
                untrained, network = network, self._pretrained()
                blocks(network).load_state_dict(blocks(untrained).state_dict())
            else:
                network = network.to(self.device, getattr(torch, self.dtype))
        return network.eval().requires_grad_(False)

    def unload(self) -> None:
        """Free the weights. They load again if needed."""
        self.__dict__.pop("network", None)

    def randomised(self, part: Literal["weights", "blocks"], seed: int = 0) -> "LanguageModel":
        """A control: this architecture with all its weights, or only its blocks, untrained."""
        if part not in ("weights", "blocks"):
            raise InputError(f"Cannot randomise {part!r}. Choose 'weights' or 'blocks'.")
        return dataclasses.replace(self, _random=(part, seed))

    def pick_layers(self, layers: Sequence[int] | None = None, first: int = 0) -> list[int]:
        """`layers`, checked and sorted, or every layer from `first` on if it is None."""
        self._require_causal()
        valid = range(first, self.n_layers + 1)
        if layers is None:
            return list(valid)
        wrong = [layer for layer in layers if layer not in valid]
        if wrong or len(layers) == 0:
            cause = f"Layer {wrong[0]} is out of range" if wrong else "No layer was given"
            raise InputError(f"{cause} for {self.label}. Choose from {first} to {self.n_layers}.")
        return sorted({int(layer) for layer in layers})

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Token ids of unfinished texts: with the tokenizer's start token, and no end token."""
        framed = self.tokenizer("x").input_ids
        start = framed[: framed.index(self.tokenizer("x", add_special_tokens=False).input_ids[0])]
        rows = self.tokenizer(list(texts), add_special_tokens=False).input_ids if len(texts) else []
        return [start + row for row in rows]

    @property
    def _identity(self) -> list[Any]:
        return [self.name, self.revision, self.dtype, self.device, self._random]

    def _require_causal(self) -> None:
        kind = type(self.config)
        declared = " ".join(self.config.architectures or [])
        # BERT and its relatives are in both of transformers' mappings.
        is_causal = "CausalLM" in declared or (
            kind in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
            and kind not in transformers.MODEL_FOR_MASKED_LM_MAPPING
            and not getattr(self.config, "is_encoder_decoder", False)
        )
        if not is_causal:
            raise NotApplicable(
                f"{self.label} is not a causal language model, so only its embeddings can be "
                "studied. Choose a decoder such as EleutherAI/pythia-160m."
            )

    def _pretrained(self) -> Any:
        for filename in progress(self._checkpoint.weight_files(), f"Downloading {self.label}"):
            self._checkpoint.fetch(filename)
        try:
            network, report = transformers.AutoModelForCausalLM.from_pretrained(
                self._checkpoint.folder,
                config=self.config,
                dtype=getattr(torch, self.dtype),
                device_map=device_map(self.device),
                trust_remote_code=self._trust_remote_code,
                use_kernels=False,  # Otherwise it may fetch code from the Hub, and run it.
                output_loading_info=True,
            )
        except torch.OutOfMemoryError:
            raise self._too_large() from None
        except (OSError, RuntimeError, SafetensorError) as error:
            raise InputError(
                f"The weights of {self.name} cannot be loaded ({_first_line(error)}). "
                "Download or save them again."
            ) from None
        if missing := sorted(report["missing_keys"]):
            raise InputError(
                f"{self.name} lacks weights such as {missing[0]}, which would be left random. "
                "Give a complete checkpoint, with its language-model head."
            )
        # What does not fit is left in memory or on disk, where its weights cannot be read.
        if any(weight.is_meta for weight in network.parameters()):
            raise self._too_large()
        return network if device_map(self.device) else network.to(self.device)

    def _too_large(self) -> InputError:
        return InputError(
            f"{self.label} does not fit on {self.device} in {self.dtype}. Use more or larger GPUs, "
            "`dtype` bfloat16, or `device` cpu."
        )


def load_model(
    name: str | Path,
    revision: str | None = None,
    device: str = "auto",
    dtype: str = "auto",
    trust_remote_code: bool = False,
) -> LanguageModel:
    """Open a model by Hub name, `name@revision` or folder. No weights are read yet."""
    name = str(name)
    if "@" in name and not Path(name).expanduser().is_dir():
        name, _, named_revision = name.rpartition("@")
        if revision not in (None, named_revision):
            raise InputError(f"{name} was given two revisions. Drop `revision` or the @ part.")
        revision = named_revision
    device = choose_device(device)
    dtype = choose_dtype(dtype, device)
    # Their bars are widgets in a notebook, and their notices would end up in the pages.
    disable_progress_bars()
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()

    checkpoint = find_checkpoint(name, revision, with_code=trust_remote_code)
    try:
        config = transformers.AutoConfig.from_pretrained(
            checkpoint.folder, trust_remote_code=trust_remote_code
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            checkpoint.folder, trust_remote_code=trust_remote_code
        )
    except (OSError, ValueError, KeyError) as error:
        if "trust_remote_code" in str(error):
            raise InputError(
                f"{name} needs code of its own, which is never run unasked. If you trust it, "
                "set `trust_remote_code` to true."
            ) from None
        raise InputError(
            f"The configuration or tokenizer of {name} cannot be read ({_first_line(error)}). "
            "Check that its files are complete and that transformers supports it."
        ) from None
    if not tokenizer("x", add_special_tokens=False).input_ids:
        raise InputError(f"{name} has no tokenizer. Save the tokenizer beside the model.")
    _restore_digit_splitting(tokenizer, checkpoint.folder / "tokenizer.json")
    loaded_models[f"{name}@{checkpoint.revision}"] = {
        "name": name,
        "revision": checkpoint.revision,
        "device": device,
        "dtype": dtype,
    }
    return LanguageModel(checkpoint, config, tokenizer, device, dtype, trust_remote_code)


def load_models(
    model: str, others: Sequence[str], revision: str | None = None, **options: Any
) -> dict[str, LanguageModel]:
    """`model` at `revision`, then the `others`, under distinct labels and without repeats."""
    loaded = [load_model(model, revision, **options)]
    loaded += [load_model(name, **options) for name in others]
    distinct = list({(each.name, each.revision): each for each in loaded}.values())
    labels = [each.label for each in distinct]
    return {
        each.label if labels.count(each.label) == 1 else f"{each.label}@{each.revision[-7:]}": each
        for each in distinct
    }


def _restore_digit_splitting(tokenizer: Any, path: Path) -> None:
    """Some transformers releases swap a tokenizer's own rules for those of its class."""
    if not path.exists() or not hasattr(tokenizer, "backend_tokenizer"):
        return
    original, loaded = tokenizers.Tokenizer.from_file(str(path)), tokenizer.backend_tokenizer
    sample = "x 1234567"
    cuts = [each.encode(sample, add_special_tokens=False).ids for each in (original, loaded)]
    if cuts[0] != cuts[1]:
        loaded.pre_tokenizer, loaded.normalizer = original.pre_tokenizer, original.normalizer


def _first_line(error: Exception) -> str:
    return str(error).strip().split("\n")[0][:200]
