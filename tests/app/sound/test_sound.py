"""What a drive sounds like, and that it goes on sounding."""

import time
from itertools import combinations

import numpy as np
import pytest
from support import drive, flat, play, session_on, shaped, world_on

from sim.app.sound import RATE
from sim.app.sound.engine import VOICES, Engine
from sim.app.sound.ground import Rolling, thud
from sim.app.sound.mix import Mix
from sim.terrain.scenery.surfaces import SURFACES


def pitch_of(wave):
    """The middle of its power, in Hz."""
    power = np.abs(np.fft.rfft(wave)) ** 2
    return np.searchsorted(power.cumsum(), power.sum() / 2) * RATE / len(wave)


@pytest.mark.parametrize("voice", VOICES.values(), ids=VOICES)
def test_the_engine_is_quiet_rises_with_speed_and_load_and_fades_when_muted(voice):
    def note(pace, effort):
        engine = Engine()
        samples = np.concatenate([engine.chunk(1500, voice, pace, effort, True) for _ in range(30)])[-RATE:]
        assert np.abs(samples).max() < 0.25
        assert engine.chunk(1500, voice, pace, effort, False)[-1] == 0
        return np.argmax(np.abs(np.fft.rfft(samples))), samples.std()

    (idle, soft), (fast, _), (_, loud) = note(0, 0), note(1, 1), note(0, 1)
    assert (idle, fast) == pytest.approx((voice.idle, voice.flat_out), abs=1)
    assert loud > 1.5 * soft


def test_each_surface_has_its_own_pitch_and_is_silent_at_rest():
    pitches = []
    for shares in np.eye(len(SURFACES))[[SURFACES.index(name) for name in set(SURFACES)]]:
        rest, slow, fast = (Rolling().chunk(RATE, shares, speed) for speed in (0, 3, -20))
        assert 0 == rest.std() < slow.std() < 0.5 * fast.std() and np.abs(fast).max() < 0.2
        pitches.append(pitch_of(fast))
    assert min(abs(np.log2(first / second)) for first, second in combinations(pitches, 2)) > 0.5


def effects_of(world, seconds):
    """Each sudden sound of a drive at full throttle, with how far north it came."""
    mix, heard = Mix(), []
    for number, state in enumerate(drive(world, seconds, throttle=1)):
        mix.hear(state)
        if number % 6 == 0:
            mix.chunk(64, world.terrain, state, True)
            heard += [(state.pose.position[1], effect) for effect in mix.take_effects(state)]
    return heard


def test_a_wall_thuds_even_between_two_frames_and_a_harder_blow_is_louder():
    (north, effect), *_ = effects_of(world_on(shaped(lambda x, y: 30.0 * (y > 25)), "car"), 5)
    assert north == pytest.approx(123, abs=2)
    assert pitch_of(effect) < 200
    assert np.abs(thud(3)).max() < 0.5 * np.abs(thud(20)).max() < 0.35


def test_water_splashes_once_at_the_shore_and_then_sounds_unlike_grass():
    terrain = shaped(lambda x, y: np.clip(-0.05 * (y - 10), -0.4, 0))
    terrain.water_level = -0.1
    world = world_on(terrain, "car")
    ((north, effect),) = effects_of(world, 4)
    assert north == pytest.approx(112, abs=3) and pitch_of(effect) > 1000

    def hiss():
        wave = Mix().chunk(RATE, terrain, world.state, True)
        return np.abs(np.fft.rfft(wave))[3000:].mean()

    wet, terrain.water_level = hiss(), None
    assert wet > 3 * hiss()


@pytest.fixture
def speaker():
    from sim.app.platform.speaker import Speaker
    from sim.app.sdl import pygame

    yield Speaker()
    pygame.mixer.quit()


def test_a_sound_stuck_in_the_queue_does_not_stop_the_engine(speaker):
    from sim.app.sdl import pygame

    class Stuck:
        """A real channel, just after the race: idle, with a sound in its queue until `play` clears it."""

        def __init__(self):
            self.real, self.stuck = pygame.mixer.Channel(0), True
            self.get_busy, self.queue = self.real.get_busy, self.real.queue

        def get_queue(self):
            return self.stuck or self.real.get_queue()

        def play(self, sound):
            self.stuck = False
            self.real.play(sound)

    speaker._channel = Stuck()
    speaker.play(session_on(flat()).playback, 1.0)
    assert pygame.mixer.Channel(0).get_sound()


def test_the_volume_scales_the_sound_and_a_chunk_outlasts_a_slow_frame(speaker):
    from sim.app.sdl import pygame

    session, channel = play(session_on(flat()), "W:1"), pygame.mixer.Channel(0)

    def chunk(volume):
        for _ in range(8):
            channel.stop()
            speaker.play(session.playback, volume)
        return np.frombuffer(channel.get_sound().get_raw(), np.int16)

    assert chunk(0.5).std() == pytest.approx(chunk(1.0).std() / 4, rel=0.2)
    time.sleep(0.12)
    channel.stop()
    speaker.play(session.playback, 1.0)
    assert channel.get_sound().get_length() > 0.12
