import pytest


@pytest.mark.parametrize("mark", ["–", "—", "....", "-----", "😂", "❤️", "🤦‍♀️", "•", "؟؟!", "★"])
@pytest.mark.parametrize("text", ["ماده ۹ {} آب را بست.", "همه را {} زدند", "{} خیلی خوب بود"])
def test_punctuation_and_emoji_always_get_one_tag(annotator, text, mark):
    marks = [word for word in annotator(text.format(mark)).words if word.form[0] in mark]
    assert {(word.upos, word.xpos, word.ezafe) for word in marks} == {("PUNCT", "DELM", False)}
    assert {word.deprel for word in marks} <= {"punct", "root"}
