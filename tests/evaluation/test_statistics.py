from dataclasses import astuple

import numpy as np

from unbarb.evaluation.statistics import paired_test


def test_one_sentence_or_no_difference_gives_a_point_and_no_evidence():
    assert astuple(paired_test(np.ones(1), np.zeros(1))) == (1, 1, 1, 1)
    assert astuple(paired_test(np.ones(20), np.ones(20))) == (0, 0, 0, 1)
