import pytest

from dastur.cli import main
from dastur.pipelines import workers
from dastur.pipelines.annotate import run as annotate


def test_workers_share_the_cards_evenly(monkeypatch):
    monkeypatch.setattr(workers, "cpu_count", lambda: 4)
    pool = workers.Workers(dict, gpus=["3", "5"])
    assert [pool._take_card(pipe)["CUDA_VISIBLE_DEVICES"] for pipe in range(4)] == [*"3535"]


@pytest.mark.parametrize(("is_transformer", "expected"), [(True, 2), (False, 8)])
def test_a_card_holds_one_transformer_but_many_small_models(
    tmp_path, monkeypatch, is_transformer, expected
):
    counts = []

    def note(steps, *, count, **_):
        counts.append(count)
        raise KeyboardInterrupt

    monkeypatch.setattr(annotate, "usable_gpus", lambda device: ["0", "1"])
    monkeypatch.setattr(annotate, "Workers", note)
    if is_transformer:
        monkeypatch.setattr(annotate, "has_transformer", lambda model: True)
    main(["annotate", str(tmp_path), "-o", str(tmp_path / "out"), "--workers", "8"])
    assert counts == [expected]
