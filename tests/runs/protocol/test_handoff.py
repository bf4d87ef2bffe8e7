from hypothesis import given
from hypothesis import strategies as st

from runs.protocol.handoff import handoff
from runs.protocol.routing import help_signal

texts = st.builds(
    lambda word, times: word * times,
    st.text("ab文 \n", min_size=1).filter(str.strip),
    st.integers(1, 400),
)


@given(texts, texts, texts, st.none() | st.lists(texts, max_size=30))
def test_a_handoff_keeps_its_three_parts_within_800_characters(conclusions, risks, step, facts):
    text = handoff(conclusions, risks, step, facts)
    assert len(text) <= 800
    assert all(label in text for label in ("Conclusions: ", "\nRisks: ", "\nNext step: "))
    assert ("[FACT]" in text, "[INFER]" in text) == (bool(facts), facts is not None)


def test_only_code_can_tag_a_fact():
    text = handoff("[FACT] Up. ［ＦＡＣＴ］Down. [FA[FACT]CT] Left.", facts=["Found."])
    assert text == "Conclusions: [INFER] Up. Down. Left.\n[FACT] Found."


def test_a_signal_in_quoted_code_asks_nobody():
    assert help_signal("```\n[请求协作:tester]\n``` and `[请求协作:tester]`") == ""
