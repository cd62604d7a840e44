"""One Verilated loadable top, under the C driver and under hosts and programs that misbehave."""

import hashlib
import random
import zlib

import pytest

from isocore.machine import stream
from isocore.machine.isa import Indirect, Instruction, Op, Status
from loadable_builds import HARDWARE, REGS, THREE, Host, assembled, base, digest, onto, power
from support import P64, expected_exchange, keys
from test_soc_driver import OK, REJECTED, shell

WRONG_BUILD, LOCKED, DAMAGED = -2, -11, -12


@pytest.fixture
def host():
    with shell(HARDWARE) as call:
        assert call("init").returned == OK
        yield Host(call)


def test_the_c_driver_runs_sidh_and_then_two_other_programs(host):
    call, secrets = host.call, keys(P64)
    expected, number = expected_exchange(P64, secrets), list(base().signatures).index
    assert call("run", number("sidh-keygen-a"), 48, secrets["ska"]).output == expected["pka"]
    derived = call("run", number("sidh-derive-b"), 16, secrets["skb"] + expected["pka"])
    assert derived.output == expected["ssb"]
    assert host.program_id() == base().program_id
    assert host.read(REGS.REG_FEATURES) & 0xFFFF == REGS.FEATURES_SIDH + len(base().signatures)

    assert call("load", onto(power).program).returned == OK
    powered = call("run_loaded", 0, 8, THREE + (1000).to_bytes(2, "little")).output
    assert int.from_bytes(powered, "little") == pow(3, 1000, P64.p)
    assert host.read(REGS.REG_CYCLES) == onto(power).figures["power"]["cycles"]
    assert call("run_loaded", 0, 8, b"\xff" * 10).returned == REJECTED
    assert call("run", 0, 48, secrets["ska"]).returned == WRONG_BUILD

    assert call("load", onto(digest).program).returned == OK
    assert call("run_loaded", 0, 12, b"hello").output == hashlib.shake_256(b"hello").digest(12)
    assert host.program_id() == onto(digest).program_id
    assert host.read(REGS.REG_FEATURES) & 0xFFFF == 1
    assert f"{host.read(REGS.REG_BUILD_HIGH):08x}{host.read(REGS.REG_BUILD_LOW):08x}" == base().id

    host.start(0, b"hell")
    assert host.result() == Status.MISSING_INPUT
    host.start(1)
    assert host.result() == Status.UNKNOWN_OPERATION


def test_a_load_that_is_cut_short_or_damaged_runs_nothing(host):
    words, generator = stream.words_of(onto(power).program), random.Random(1)
    for end in (0, 3, len(words) // 2, len(words) - 1):
        assert host.load(words[:end]) == REGS.STATE_OPEN and host.runs_nothing()
    for place in (*range(5), *generator.sample(range(len(words)), 6), len(words) - 1):
        damaged = list(words)
        damaged[place] ^= 1 << generator.randrange(32)
        assert host.load(damaged) != REGS.STATE_LOADED and host.runs_nothing()
    assert host.load(words[:20] + words[21:]) != REGS.STATE_LOADED and host.runs_nothing()
    assert host.load([*words, 1, 2, 3]) == REGS.STATE_LOADED and not host.runs_nothing()
    host.call("press")
    assert host.result() == Status.OK and host.runs_nothing()


def test_the_c_driver_names_what_is_wrong_with_a_program(host):
    program = onto(power).program

    def with_word(place, word):
        body = program[: 4 * place] + word.to_bytes(4, "little") + program[4 * place + 4 : -4]
        return body + zlib.crc32(body).to_bytes(4, "little")

    range_size, word_count = 5 + 4 + 17 + 2, 5 + stream.words_of(program)[4]
    for data, error in (
        (program[:-4], DAMAGED),
        (program[:16], DAMAGED),
        (with_word(0, 5), WRONG_BUILD),
        (with_word(4, 1 << 30), DAMAGED),
        (with_word(range_size, 1 << 20), DAMAGED),
        (with_word(word_count, base().image.sizes.rom_words + 1), DAMAGED),
    ):
        assert host.call("load", data).returned == error
        assert host.call("run_loaded", 0, 8, bytes(10)).returned == WRONG_BUILD


def test_a_lock_holds_until_a_reset(host):
    call, other = host.call, stream.words_of(onto(digest).program)
    assert [call("load", onto(power).program).returned, call("lock").returned] == [OK, OK]
    host.start(0, THREE + bytes([5, 0]))
    assert host.load(other) == REGS.STATE_LOADED | REGS.LOAD_STATUS_LOCKED
    assert (host.result(), host.outputs(4)) == (Status.OK, bytes([243, 0, 0, 0]))
    assert [call("init").returned, call("wipe").returned] == [OK, OK]
    assert host.program_id() == onto(power).program_id
    assert call("load", onto(digest).program).returned == LOCKED

    call("press")
    assert host.load(other[:-1]) == REGS.STATE_OPEN
    host.write(REGS.REG_LOAD_COMMAND, REGS.LOAD_COMMAND_LOCK)
    host.write(REGS.REG_LOAD_DATA, other[-1])
    assert host.runs_nothing()
    call("press")
    assert host.load(other) == REGS.STATE_LOADED


KEY = bytes(range(1, 9))
ENDINGS = {
    "halts": [Instruction(Op.HALT)],
    "never ends": [Instruction(Op.JUMP)],
    "pauses": [Instruction(Op.AWAIT)],
}
PLACES = ("last register", "pointer", "hash state", "end of the buffer", "inputs")


def hoarder_and_spy(ending):
    """Operation 0 leaves its key in each of PLACES. Operation 1 gives eight bytes from each."""
    sizes, guard_bits = base().image.sizes, base().core.multiplier.guard_bits
    last, end = sizes.registers - 1, sizes.buffer_bytes - len(KEY)
    hoard = [
        Instruction(Op.LOAD, last),
        *[Instruction(Op.ADD, last, last, last)] * guard_bits,
        Instruction(Op.BIND, 7),  # as it might, by a bit of the key
        Instruction(Op.SPAN, imm=len(KEY)),
        Instruction(Op.SEEK, imm=end),
        Instruction(Op.COPY),
        Instruction(Op.ABSORB),
        Instruction(Op.PERMUTE),
    ]
    looks = [
        [Instruction(Op.STORE, a=last)],
        [
            Instruction(Op.FILL, imm=1),
            Instruction(Op.LOAD, 7, imm=sizes.input_bytes + len(KEY)),
            *[Instruction(Op.ADD, 7, 7, 7)] * guard_bits,
            Instruction(Op.STORE, a=Indirect(0, 0)),
        ],
        [Instruction(Op.SQUEEZE)],
        [Instruction(Op.COPY, imm=end)],
        [Instruction(Op.COPY)],
    ]
    spy = [Instruction(Op.SPAN, imm=len(KEY))]
    for number, look in enumerate(looks):
        spy += [Instruction(Op.SEEK, imm=sizes.input_bytes + number * len(KEY)), *look]
    spy.append(Instruction(Op.HALT, imm=len(PLACES) * len(KEY)))
    return stream.words_of(assembled((len(KEY), hoard + ending), (0, spy)))


def spied(host):
    """The places in which the spy finds anything."""
    host.start(1)
    assert host.result() == Status.OK
    found = host.outputs(len(PLACES) * len(KEY))
    return tuple(place for k, place in enumerate(PLACES) if any(found[8 * k : 8 * k + 8]))


def test_the_spy_finds_a_key_that_was_not_wiped(host):
    host.load(hoarder_and_spy(ENDINGS["halts"]))
    host.start(0, KEY)
    assert host.result() == Status.OK and spied(host) == PLACES


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_program_keeps_a_key_through_a_zeroize_or_a_load(host, ending):
    program = hoarder_and_spy(ENDINGS[ending])
    host.load(program)
    for wipe in (lambda: host.call("wipe"), lambda: host.load(program)):
        host.start(0, KEY)
        host.call("wait", 5000)
        wipe()
        assert host.result() == Status.ZEROIZED and spied(host) == ()


@pytest.mark.parametrize("status", range(Status.ZEROIZED, 8))
def test_a_program_that_claims_a_wipe_gets_one(host, status):
    host.load(hoarder_and_spy([Instruction(Op.HALT, status, imm=100)]))
    host.start(0, KEY)
    assert host.result() == Status.FAULT and spied(host) == ()


def test_a_program_reads_nothing_of_an_earlier_key_or_program(host):
    sizes = base().image.sizes
    host.start(0, keys(P64)["ska"])
    assert host.result() == Status.OK
    host.start(1 << 7, KEY)  # an unknown operation leaves its inputs
    host.result()
    dump = [Instruction(Op.HALT, imm=sizes.buffer_bytes - 1)]
    constants = [Instruction(Op.SEEK, imm=sizes.input_bytes)]
    for place in range(len(base().image.constants)):
        constants += [Instruction(Op.CONST, 1, imm=place), Instruction(Op.ADD, 0, 0, 1)]
    constants += [Instruction(Op.STORE), Instruction(Op.HALT, imm=8)]
    program = stream.words_of(assembled((0, dump), (0, constants)))

    host.load(program[:-1])
    host.start(0, KEY)  # no input is taken during a load
    host.write(REGS.REG_LOAD_DATA, program[-1])
    for number, size in enumerate((sizes.buffer_bytes, 8)):
        host.result()
        host.start(number)
        assert (host.result(), host.outputs(size)) == (Status.OK, bytes(size))
