"""Testing a driver with a mock for the host. It needs pytest and pytest-mock."""

from example_drivers.ads7830 import Ads7830Wiring


def test_it_converts_its_channel_once_for_each_sample(mocker):
    def answer(address, command, reply):
        assert (address, command) == (0x48, bytes([0xC4]))
        reply[0] = 200

    host = mocker.Mock()
    host.i2c.writeto_then_readfrom.side_effect = answer
    host.clock.now.side_effect = [0.0, 0.005, 0.02]
    channel = Ads7830Wiring("ads7830", channel=1).open(host, period=0.02)
    assert [channel.read() for _ in range(3)] == [200, None, 200]
