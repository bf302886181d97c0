import os
import socket

import av
import numpy as np
import pytest
from av.stream import Disposition

from scenewright import Clip, MediaError, media

from support.videos import beeps, make_video, read_clock


def song(path, *, cover):
    with av.open(str(path), "w") as file:
        audio = file.add_stream("libmp3lame", 16_000, layout="mono")
        if cover:
            art = file.add_stream("png", width=32, height=32, pix_fmt="rgb24")
            art.disposition = Disposition.attached_pic
            file.mux(art.encode(av.VideoFrame(32, 32, "rgb24")) + art.encode())
        frame = av.AudioFrame.from_ndarray(beeps(1, (0, 1))[None].astype("f4"), "flt", "mono")
        frame.sample_rate = 16_000
        file.mux(audio.encode(frame) + audio.encode())


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    return path


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.mp4", lambda path: path.touch(), "is empty"),
        ("a.mp4", lambda path: None, "does not exist"),
        ("a.mp4", os.mkfifo, "not a regular file"),
        ("a.mp4", lambda path: path.write_text("<html>Not found</html>" * 99), "is not a video"),
        ("a.nfo", lambda path: path.write_text("Some notes.\n" * 999), "is not a video"),
        ("a.mp3", lambda path: song(path, cover=False), r"holds audio only\."),
        ("a.mp3", lambda path: song(path, cover=True), "audio only, with cover art"),
        ("a.png", lambda path: av.VideoFrame(8, 8, "rgb24").save(path), "still image"),
        ("a.mp4", lambda path: cut(make_video(path), 0.5), "was cut off"),
    ],
)
def test_the_message_names_the_file_and_the_cause(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(MediaError, match=f"{name} .*{cause}"):
        media.probe(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", None), ("a.flv", None)]
)
def test_a_truncated_file_gives_what_decodes(tmp_path, name, options):
    video = cut(make_video(tmp_path / name, 40, sounds=[beeps(40, (0, 40))], options=options), 0.5)
    info = media.probe(video)
    assert info.broken_off
    assert 15 < info.duration < 22
    last = media.read(Clip("", video), fps=2).frames[-1]
    assert read_clock(last) == pytest.approx(info.duration, abs=1)


def test_damage_in_the_middle_does_not_hide_the_rest(tmp_path):
    video = make_video(tmp_path / "a.mp4", 40, sounds=[beeps(40, (0, 40))])
    data = bytearray(video.read_bytes())
    data[len(data) // 3 : len(data) // 3 + 5000] = np.random.default_rng(0).bytes(5000)
    video.write_bytes(data)
    assert read_clock(media.read(Clip("", video), fps=1).frames[-1]) == 39.5


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "list.mp4"])
@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {}\n",
    ],
)
def test_a_playlist_opens_no_other_file_and_no_address(tmp_path, name, playlist):
    make_video(tmp_path / "private.ts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("private.ts", f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"):
            (tmp_path / name).write_text(playlist.format(target))
            with pytest.raises(MediaError, match="is a playlist"):
                media.probe(name)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_never_read_as_a_protocol(tmp_path):
    make_video(tmp_path / "a.ts", 1).rename(tmp_path / "concat:b.ts|b.ts")
    make_video(tmp_path / "b.ts", 5)
    assert media.probe("concat:b.ts|b.ts").duration == pytest.approx(1, abs=0.11)


def test_a_clock_that_starts_again_is_refused_rather_than_half_read(tmp_path):
    parts = [make_video(tmp_path / f"{seconds}.ts", seconds).read_bytes() for seconds in (30, 20)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    with pytest.raises(MediaError, match="clock that starts again"):
        media.probe("joined.ts")
