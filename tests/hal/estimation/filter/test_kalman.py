"""The Kalman filter, against the textbook's matrices."""

import numpy as np
from pytest import approx  # noqa: PT013

from hal.estimation.filter.kalman import KalmanFilter


def correlated_filter():
    kalman, root = KalmanFilter([1] * 5), np.random.default_rng(0).normal(size=(5, 5))
    kalman.P = (root @ root.T).tolist()
    return kalman, root @ root.T


def test_the_update_is_the_textbooks():
    (kalman, P), H = correlated_filter(), np.array([[0, 2, 0, -1, 0.5]])
    K = P @ H.T / (H @ P @ H.T + 3)
    assert kalman.update(0.7, {1: 2, 3: -1, 4: 0.5}, 3, gate=3)
    assert kalman.x == approx(0.7 * K[:, 0])
    assert np.array(kalman.P) == approx((np.eye(5) - K @ H) @ P)


def test_the_prediction_is_the_textbooks():
    (kalman, P), F = correlated_filter(), np.eye(5)
    F[0, 2], F[2, 4], F[0, 3] = 3, -2, 0.5
    kalman.predict({0: {0: 1, 2: 3, 3: 0.5}, 2: {2: 1, 4: -2}}, {1: 0.25})
    assert np.array(kalman.P) == approx(F @ P @ F.T + np.diag([0, 0.25, 0, 0, 0]))


def test_an_outlier_changes_nothing():
    kalman = KalmanFilter([3])
    assert not kalman.update(15.1, {0: 1}, 16, gate=3)
    assert kalman.x == [0]
    assert kalman.P == [[9]]
    assert kalman.update(14.9, {0: 1}, 16, gate=3)
