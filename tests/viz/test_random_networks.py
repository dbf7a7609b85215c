"""In a random network, irtool finds what CPython builds and calls, or marks its doubt."""

from support.random_networks import check


def wrong_among(results):
    return {seed: reason for seed, (verdict, reason) in results.items() if verdict == "wrong"}


def test_none_is_wrong_and_most_are_exact(tmp_path):
    results = {seed: check(seed, tmp_path) for seed in range(100)}
    assert wrong_among(results) == {}
    assert sum(verdict == "exact" for verdict, _ in results.values()) >= 90


def test_values_that_source_cannot_know_make_none_wrong(tmp_path):
    results = {seed: check(seed, tmp_path, unknown_share=1) for seed in range(100, 120)}
    assert wrong_among(results) == {}
