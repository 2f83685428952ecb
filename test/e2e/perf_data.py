"""perf_data.py TRACE BINARY OUTPUT [plain|empty|skid]: writes a perf.data file as `perf record -b` would.

Each line of the trace is a step of the program: its address and the return addresses by frame pointers. The file
has a sample for every 13th taken branch, in turn from two processes that have the binary at different addresses, and
from a fork of the first.
"""
import os
import re
import struct
import subprocess
import sys

IP, TID, CALLCHAIN, BRANCH_STACK = 1, 2, 32, 2048
COMM, FORK, SAMPLE, MMAP2 = 3, 7, 9, 10
USER = 2
CONTEXT_USER = 2**64 - 512
BASES = {100: 0x55aa00000000, 200: 0x563300000000, 101: 0x55aa00000000}


def event(kind, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, USER, 8 + len(body)) + body


def start_up(binary):
    for pid in (100, 200):
        yield event(COMM, struct.pack("<II", pid, pid) + b"app\0")
        yield event(MMAP2, struct.pack("<IIQQQIIQQII", pid, pid, BASES[pid] + 0x1000, 0x1000, 0x1000, 0, 0, 0, 0, 5, 2)
                    + os.fsencode(os.path.abspath(binary)) + b"\0")
    yield event(FORK, struct.pack("<IIIIQ", 101, 100, 101, 100, 0))


def samples(steps, following, mode):
    branches = []
    for index in range(1, len(steps) - 4):
        source, target = steps[index - 1][0], steps[index][0]
        if following.get(source) == target:
            continue
        branches.append((source, target))
        if len(branches) % 13:
            continue
        pid = list(BASES)[len(branches) % 3]
        stack = [BASES[pid] + address for address in steps[index + 4 * (mode == "skid")]]
        body = struct.pack("<QII", stack[0], pid, pid)
        if mode != "plain":
            body += struct.pack(f"<{len(stack) + 2}Q", len(stack) + 1, CONTEXT_USER, *stack)
        latest = [] if mode == "empty" else branches[:-17:-1]
        yield event(SAMPLE, body + struct.pack("<Q", len(latest)) + b"".join(
            struct.pack("<QQQ", BASES[pid] + source, BASES[pid] + target, 2) for source, target in latest))


def main(trace, binary, output, mode=""):
    listing = subprocess.check_output(["llvm-objdump", "-d", binary], text=True)
    addresses = [int(address, 16) for address in re.findall(r"^ +([0-9a-f]+):", listing, re.MULTILINE)]
    with open(trace) as lines:
        steps = [[int(word, 16) for word in line.split()] for line in lines]
    data = b"".join([*start_up(binary), *samples(steps, dict(zip(addresses, addresses[1:])), mode)])
    fields = IP | TID | BRANCH_STACK | CALLCHAIN * (mode != "plain")
    attribute = struct.pack("<IIQQQ", 4, 128, 0x20c4, 13, fields).ljust(72, b"\0") + struct.pack("<Q", 9)
    attribute = attribute.ljust(128 + 16, b"\0")
    header = struct.pack("<8s8Q", b"PERFILE2", 104, len(attribute), 104, len(attribute), 104 + len(attribute),
                         len(data),
                         0, 0)
    with open(output, "wb") as file:
        file.write(header.ljust(104, b"\0") + attribute + data)


main(*sys.argv[1:])
