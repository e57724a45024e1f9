"""A triangulating infrared sensor, such as Sharp's GP2Y0A41."""

from hal.config.sensors import Curve
from hal.estimation.ranging.optical import OpticalRanger


class Triangulating(OpticalRanger):
    """Its raw value goes with one over the distance. It ranges on a spot, and takes very near for far."""

    kind = "triangulating"
    curve = Curve.power_law(-1)
    measures = "spot"
    widest_beam = 3.0  # the middle of the standard conditions' 2° to 4°
    nearest = 34.0  # just beyond the 30 mm at which a GP2Y0A41's output peaks
