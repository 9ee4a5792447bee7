"""A replay's cameras beside the track."""

import numpy as np
from support import flat, play, script_user, session_on

from sim.runs.recorder import Recorder


def test_they_stand_still_cut_as_the_vehicle_passes_and_are_not_behind_a_wall():
    terrain, recorder = flat(500), Recorder()
    terrain.add_building([(97, 10), (88, 10), (88, 490), (97, 490)], 12)  # all along the left
    session = session_on(terrain, start=(100, 20, 0), profile=script_user())
    session.playback.listeners.append(lambda mode: recorder.record(mode.terrain, mode.frame))
    play(session, "W:20").drive.watch(recorder.run)
    assert play(session, "C C C").view.camera.name == "trackside"

    eyes = []
    for number in range(0, 1200, 20):
        session.mode.seek(number)
        session.playback.hold_still()
        shot = session.look((640, 360))
        eyes.append(shot.view.origin + shot.view.eye)
        assert abs(shot.view.to_pixels(shot.frame.pose.position) - (320, 180)).max() < 70
    spots = np.unique(np.round(eyes, 6), axis=0)
    assert len(spots) == 4
    assert ((spots[:, 0] > 104) & (spots[:, 0] < 120) & (spots[:, 2] > 1)).all()
    session.drive.drive_freely()
    assert play(session, "C C C").view.camera.name == "chase"
