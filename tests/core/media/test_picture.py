"""Frames are as a player shows them."""

from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import Colorspace, ColorTrc

from scenewright import Clip, media

from support import shared_media
from support.videos import make_video


def first_frame(video):
    return media.read(Clip("", video), fps=1, max_frames=1).frames[0]


def corner(_time):
    picture = np.zeros((64, 96, 3), np.uint8)
    picture[:16, :16] = 255
    return picture


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_turns_and_mirrors_are_applied(tmp_path, quarter_turns, mirrored):
    def turn(stream):
        stream.set_display_rotation(90 * quarter_turns, hflip=mirrored)

    shown = first_frame(make_video(tmp_path / "a.mp4", 1, corner, setup=turn))
    expected = np.rot90(corner(0), quarter_turns)[:, :: -1 if mirrored else 1]
    assert np.array_equal(shown > 128, expected > 128)


def test_anamorphic_video_is_unsqueezed(tmp_path):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    assert first_frame(make_video(tmp_path / "a.mp4", setup=squeeze)).shape == (64, 192, 3)


def encode_flat(path, size, yuv, pixels="yuv420p", **tags):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("ffv1", 1, width=size[0], height=size[1], pix_fmt=pixels, **tags)
        frame = av.VideoFrame(*size, pixels)
        for plane, value in zip(frame.planes, yuv, strict=True):
            kind = np.dtype("<u2" if "10" in pixels else "u1")
            plane.update(np.full(plane.buffer_size // kind.itemsize, value, kind).tobytes())
        file.mux(stream.encode(frame) + stream.encode())
    return path


# ITU-R BT.2408 gives the signal levels of an 18% grey card and of white paper.
@pytest.mark.parametrize(
    ("transfer", "signal", "expected"),
    [
        (ColorTrc.SMPTE2084, 0.38, range(95, 125)),
        (ColorTrc.SMPTE2084, 0.58, range(220, 256)),
        (ColorTrc.ARIB_STD_B67, 0.38, range(95, 125)),
        (ColorTrc.ARIB_STD_B67, 0.75, range(220, 256)),
    ],
)
def test_hdr_grey_and_white_look_ordinary(tmp_path, transfer, signal, expected):
    yuv = (round(64 + 876 * signal), 512, 512)
    tags = {"color_trc": transfer, "colorspace": Colorspace.BT2020}
    shown = first_frame(encode_flat(tmp_path / "a.mkv", (64, 64), yuv, "yuv420p10le", **tags))
    assert all(channel in expected for channel in shown[32, 32].tolist())


def test_untagged_hd_is_read_as_bt709(tmp_path):
    green = (173, 42, 26)
    shown = first_frame(encode_flat(tmp_path / "a.mkv", (1280, 720), green))
    assert shown[10, 10].tolist() == pytest.approx([0, 255, 0], abs=4)


@pytest.mark.parametrize(
    ("name", "duration", "size", "has_sound"),
    [
        ("quirks/sample_edit_list.mp4", 2.55, (1080, 1920), True),
        ("quirks/dolbyVision-hdr.MOV", 0.12, (720, 1280), True),
        ("quirks/sample_with_srt.mkv", 1.07, (1080, 720), True),
        ("quirks/sample_fragmented.mp4", 1.0, (1080, 720), True),
        ("quirks/rotate-buck-bunny.mp4", 1.92, (1080, 1920), True),
        ("quirks/cursed-vfr.mp4", 8.73, (3026, 1386), False),
        ("quirks/no_duration.webm", 4.94, (1280, 720), True),
        ("quirks/h265_10bits.mp4", 1.0, (200, 200), False),
        ("nasa-webb.mp4", 13.06, (480, 270), True),
        ("tears-of-steel.webm", 70.54, (798, 332), True),
    ],
)
def test_real_files_have_their_true_length_and_shape(name, duration, size, has_sound):
    video = shared_media(name)
    info, footage = media.probe(video), media.read(Clip("", video), fps=1, max_frames=1)
    assert info.duration == pytest.approx(duration, abs=0.03)
    assert not info.broken_off
    assert footage.frames[0].shape == (size[1], size[0], 3)
    assert (footage.sound is not None) == has_sound


def test_a_phones_sky_is_at_the_top():
    frame = first_frame(shared_media("quirks/dolbyVision-hdr.MOV"))
    sky, roofs = frame[:300], frame[-300:]
    assert sky.mean() > roofs.mean() + 30
    assert np.abs(np.diff(sky.astype(int), axis=0)).mean() < 1
