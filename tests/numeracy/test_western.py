"""Converting to Western digits and back, and finding operands among tokens."""

import pytest

from numutils import numeracy
from numutils.errors import InputError
from numutils.numerals import FORMATS, SCRIPTS, render

ITEMS = numeracy.expressions("paper", 8)


@pytest.mark.parametrize("system", SCRIPTS + FORMATS)
def test_a_converted_prompt_is_the_western_prompt_and_the_answer_comes_back(system):
    if system in FORMATS:
        written = numeracy.format_requests(ITEMS, [system], ["any_output"])
        western = numeracy.format_requests(ITEMS, [system], ["unformatted"])
    else:
        written = numeracy.script_requests(ITEMS, [system], ["digits_only"])
        western = numeracy.script_requests(ITEMS, ["Hindu-Arabic"], ["digits_only"])
    converted = numeracy.western_requests(written)
    assert converted["prompt"].tolist() == western["prompt"].tolist()
    assert set(converted["system"]) == {"Hindu-Arabic"} and set(converted["written_in"]) == {system}
    for expected in ITEMS["expected"]:
        for reply in (expected, render(expected, "F1")):
            back = numeracy.from_western(f"Answer: {reply}.", system)
            assert back == f"Answer: {render(expected, system)}."


@pytest.mark.parametrize(
    ("system", "text", "western"),
    [
        ("F2", "On 24.12.2023, pay -1.234,50 or 1,2,3.", "On 24.12.2023, pay -1234.50 or 1,2,3."),
        ("F2", "1,234.5 is not ours", "1,234.5 is not ours"),
        ("F3", "1 400 000,5 in 2 days, 12 34", "1400000.5 in 2 days, 12 34"),
        ("F5", "1’234,5", "1234.5"),
        ("Devanagari", "००७, २४.१२.२०२३ and ३-४, not ๓", "007, 24.12.2023 and 3-4, not ๓"),
        ("Chinese", "万一 负三点五 二〇二三", "万一 -3.5 2023"),
    ],
)
def test_only_numbers_of_the_system_change(system, text, western):
    assert numeracy.to_western(text, system) == western


def test_a_reply_keeps_its_signs_and_whatever_is_no_number():
    assert numeracy.from_western("-12 or 3-4", "Chinese") == "负十二 or 三-四"
    assert numeracy.from_western("1.2.3 and 0.5", "F2") == "1.2.3 and 0,5"
    with pytest.raises(InputError, match="Only text"):
        numeracy.from_western(None, "F2")


@pytest.mark.parametrize("architecture", ["gpt2", "llama", "qwen2"])
def test_operands_end_where_the_decoded_tokens_say(tiny_model, architecture):
    model = tiny_model(architecture)
    items = numeracy.expressions("tiny", 12)
    scripts = ["Hindu-Arabic", "Thai", "Chinese"]
    tables = [
        (items, numeracy.script_requests(items, scripts, ["few_shot", "expr_native"])),
        (ITEMS, numeracy.format_requests(ITEMS, ["F3"], style="terse", prefill="Answer:")),
    ]
    for source, requests in tables:
        located = numeracy.locate_operands(model, requests, source)
        for row in located.merge(source[["index", "left", "right"]]).itertuples():
            left, right = (
                model.tokenizer.decode(row.tokens[:end]) for end in (row.left_end, row.right_end)
            )
            assert left.endswith(render(row.left, row.system))
            assert right.endswith(render(row.right, row.system)) and len(left) < len(right)
            assert not any(map(str.isnumeric, model.tokenizer.decode(row.tokens[row.right_end :])))
    with pytest.raises(InputError, match="does not hold"):
        numeracy.locate_operands(model, tables[0][1], ITEMS)
