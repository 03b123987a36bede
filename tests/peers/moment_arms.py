"""Compares the humanoid's moment arms with those of gait2392 and arm26, and prints them as a Markdown table.

SINEW names the command, and SINEW_MODELS the folder that holds the two models.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import opensim as osim
import sinew_command as sinew

osim.Logger.removeFileSink()
osim.Logger.setLevelString("error")

HUMANOID = Path(__file__).parents[2] / "skeletons" / "humanoid.toml"
# Millimetres: a smaller published arm is not compared, and a smaller gap is no miss.
SMALL = 10
CLOSE, SHARE_CLOSE, SHARE_WITH_MOVES = 0.25, 0.85, 0.2


@dataclass(frozen=True)
class Motion:
    """A published model's coordinate, and the left side's coordinates that one degree of it turns."""

    theirs: str
    ours: dict
    degrees: tuple


LEG_MOTIONS = [
    # Past 100°, gait2392's iliopsoas runs behind the joint, since nothing in that model holds it in front.
    Motion("hip_flexion_l", {"hip_l.x": -1}, (-20, 0, 30, 60, 90)),
    Motion("hip_adduction_l", {"hip_l.z": -1}, (-45, -30, -15, 0, 20)),
    Motion("hip_rotation_l", {"hip_l.y": -1}, (-35, -15, 0, 15, 35)),
    Motion("knee_angle_l", {"knee_l": -1}, (0, -15, -30, -60, -90, -120)),
    Motion("ankle_angle_l", {"ankle_l.x": -1}, (-40, -20, 0, 15, 30)),
    # The subtalar axis points forwards, up and a little inwards.
    Motion("subtalar_angle_l", {"ankle_l.x": 0.121, "ankle_l.y": -0.605, "ankle_l.z": -0.787}, (-15, 0, 20)),
]
ARM_MOTIONS = [
    Motion("r_shoulder_elev", {"shoulder_l.x": -1}, (-30, 0, 30, 60, 90)),
    Motion("r_elbow_flex", {"elbow_l": 1}, (0, 30, 60, 90, 130)),
]
# A muscle that the published model splits is compared with the mean of those parts.
LEG_MUSCLES = {
    "iliopsoas": ["iliacus", "psoas"],
    "gluteus_maximus": ["glut_max1", "glut_max2", "glut_max3"],
    "gluteus_medius": ["glut_med1", "glut_med2", "glut_med3"],
    "gluteus_minimus": ["glut_min1", "glut_min2"],
    "piriformis": ["peri"],
    "quadratus_femoris": ["quad_fem"],
    "tensor_fasciae_latae": ["tfl"],
    "sartorius": ["sar"],
    "gracilis": ["grac"],
    "pectineus": ["pect"],
    "adductor_brevis": ["add_brev"],
    "adductor_longus": ["add_long"],
    "adductor_magnus": ["add_mag2", "add_mag3"],
    "rectus_femoris": ["rect_fem"],
    "vastus_lateralis": ["vas_lat"],
    "vastus_medialis": ["vas_med"],
    "vastus_intermedius": ["vas_int"],
    "biceps_femoris": ["bifemlh"],
    "biceps_femoris_short": ["bifemsh"],
    "semitendinosus": ["semiten"],
    "semimembranosus": ["semimem"],
    "gastrocnemius": ["med_gas"],
    "gastrocnemius_lateral": ["lat_gas"],
    "soleus": ["soleus"],
    "tibialis_anterior": ["tib_ant"],
    "tibialis_posterior": ["tib_post"],
    "extensor_digitorum_longus": ["ext_dig"],
    "extensor_hallucis_longus": ["ext_hal"],
    "flexor_digitorum_longus": ["flex_dig"],
    "flexor_hallucis_longus": ["flex_hal"],
    "peroneus_longus": ["per_long"],
    "peroneus_brevis": ["per_brev"],
    "peroneus_tertius": ["per_tert"],
}
ARM_MUSCLES = {
    "biceps": ["BIClong"],
    "brachialis": ["BRA"],
    "triceps": ["TRIlong"],
    "triceps_lateral": ["TRIlat"],
}


def published_arms(models):
    """For each muscle and each motion that it has an arm on: the millimetres at each of the motion's angles."""
    for file, motions, muscles, ending in [
        ("gait2392.osim", LEG_MOTIONS, LEG_MUSCLES, "_l"),
        ("arm26.osim", ARM_MOTIONS, ARM_MUSCLES, ""),
    ]:
        model = osim.Model(str(models / file))
        for coordinate in model.updCoordinateSet():
            coordinate.set_locked(False)
        state = model.initSystem()
        for motion in motions:
            coordinate, arms = model.getCoordinateSet().get(motion.theirs), {name: [] for name in muscles}
            for degrees in motion.degrees:
                coordinate.setValue(state, np.radians(degrees))
                for name, parts in muscles.items():
                    own = [model.getMuscles().get(part + ending).computeMomentArm(state, coordinate) for part in parts]
                    arms[name].append(1000 * np.mean(own))
            coordinate.setValue(state, 0)
            yield from ((name, motion, np.array(own)) for name, own in arms.items() if np.abs(own).max() > 1e-3)


def our_arms(motion):
    """By muscle, at each of the motion's angles."""
    poses = [{name: rate * degrees for name, rate in motion.ours.items()} for degrees in motion.degrees]
    posed = [sinew.pose(HUMANOID, values)["muscles"] for values in poses]

    def arm(muscle):
        return 1000 * sum(rate * muscle["moment_arms"].get(name, 0) for name, rate in motion.ours.items())

    return {name: np.array([arm(muscles[name]) for muscles in posed]) for name in posed[0]}


def main():
    ours = {motion.theirs: our_arms(motion) for motion in LEG_MOTIONS + ARM_MOTIONS}
    compared = close = wrong = 0
    print("| Muscle | Motion | Degrees | Published, mm | Sinew, mm | |\n| --- | --- | --- | --- | --- | --- |")
    for name, motion, theirs in published_arms(Path(os.environ["SINEW_MODELS"])):
        own, counts = ours[motion.theirs][f"{name}_l"], np.abs(theirs) > SMALL
        is_close = counts & (np.abs(own - theirs) <= np.maximum(CLOSE * np.abs(theirs), SMALL))
        is_wrong = counts & (own * theirs <= 0)
        compared, close, wrong = compared + counts.sum(), close + is_close.sum(), wrong + is_wrong.sum()
        verdict = "WRONG SIGN" if is_wrong.any() else f"{is_close.sum()} of {counts.sum()}"
        cells = [" ".join(f"{value:.0f}" for value in row) for row in [motion.degrees, theirs, own]]
        if counts.any():
            print(f"| {name} | {motion.theirs} | {' | '.join(cells)} | {verdict} |")
    lines = HUMANOID.read_text().splitlines()
    with_moves, muscles = sum(line.startswith("moves") for line in lines), lines.count("[[muscle]]")
    print(f"\nOf {compared} arms, {close / compared:.1%} are close, and {wrong} have the wrong sign.")
    print(f"Of {muscles} muscles on each side, {with_moves} have `moves`.")
    return wrong == 0 and close >= SHARE_CLOSE * compared and with_moves <= SHARE_WITH_MOVES * muscles


if __name__ == "__main__":
    sys.exit(not main())
