"""The `rtl` and `cocotb` back ends' simulators: shared, long-lived, and loud when they fail."""

import os
import stat
from dataclasses import replace

import pytest

from isocore.design import sources
from isocore.host import progress, verilate
from isocore.host.errors import CheckError
from isocore.machine.isa import Instruction, Op, Status
from isocore.run import cocotb_host, harness, stand_in
from support import P64, expected_exchange, keys, target

KEYS = keys(P64)
PUBLIC_KEY = expected_exchange(P64, KEYS)["pka"]


@pytest.fixture
def build():
    return target(P64).build


@pytest.fixture
def keygen(build):
    return harness.request(build, "sidh-keygen-a", KEYS["ska"])


class WithImages:
    """A build whose images have changed since it was checked, so that only the core can tell."""

    def __init__(self, build, folder, images):
        self.sources, self.named = build.sources, build.named
        self.switches, self.program = build.switches, build.program
        self.rom_folder = folder
        self.roms = build.roms | images
        verilate.stage(self.roms, folder)


def with_first_word(build, folder, instruction):
    word = f"{build.image.encoding.encode(instruction):x}".encode()
    program = b"\n".join([word, *build.roms["program.hex"].splitlines()[1:]])
    return WithImages(build, folder, {"program.hex": program})


def test_builds_that_differ_in_their_programs_share_a_simulator(build):
    other = target(P64, effort=0).build
    (files, plusargs), (other_files, other_plusargs) = (
        stand_in.shared(each.sources) for each in (build, other)
    )
    assert files == other_files and plusargs != other_plusargs


@pytest.mark.parametrize("image", sources.ROM_IMAGES)
def test_both_back_ends_report_another_builds_image(build, keygen, image, tmp_path):
    mixed = WithImages(build, tmp_path, {image: target(P64, effort=0).build.roms[image]})
    with harness.session(mixed) as session, pytest.raises(CheckError, match="another build's"):
        session.start(keygen)
    with pytest.raises(CheckError, match="another build's"):
        cocotb_host.start(mixed, keygen)


def test_an_edited_image_runs_and_cannot_outrun_the_scan(build, tmp_path):
    edited = with_first_word(build, tmp_path, Instruction(Op.HALT, Status.REJECTED))
    job = harness.Request("edited", 0, KEYS["ska"], 0, 10_000)
    with harness.session(edited) as session:
        assert session.start(replace(job, inputs=job.inputs[:-1])).status == Status.MISSING_INPUT
        assert session.start(job).status == Status.REJECTED


def test_a_tripped_assertion_is_an_error(build, keygen, tmp_path):
    edited = with_first_word(build, tmp_path, Instruction(Op.RETURN, idle=1))
    with harness.session(edited) as session:
        with pytest.raises(CheckError, match=r"assertion .* the call stack underflows"):
            session.start(keygen)
        assert session.start(harness.request(build, "sidh-keygen-b", KEYS["skb"])).status == 0


def test_a_session_outlives_a_timeout_and_an_interrupt(build, keygen):
    def interrupt(activity, cycles, *_):
        raise KeyboardInterrupt

    other = harness.request(build, "sidh-keygen-b", KEYS["skb"])
    with harness.session(build) as session:
        with pytest.raises(CheckError, match="did not finish"):
            session.start(replace(other, expected_cycles=1))
        assert session.start(keygen).output == PUBLIC_KEY
        with progress.listening(interrupt), pytest.raises(KeyboardInterrupt):
            session.start(other)
        assert session.start(keygen).output == PUBLIC_KEY


@pytest.mark.parametrize("name", ["trace.vcd", pytest.param("trace.fst", marks=pytest.mark.long)])
def test_a_trace_is_private_from_the_start(build, keygen, name, tmp_path):
    def modes():
        return {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}

    umask = os.umask(0o022)
    try:
        with harness.session(build, harness.Waves(tmp_path / name, 0, 50)) as session:
            assert session.start(keygen).output == PUBLIC_KEY
            assert modes() == {0o600}
    finally:
        os.umask(umask)
    assert modes() == {0o600} and (tmp_path / name).stat().st_size > 1000
