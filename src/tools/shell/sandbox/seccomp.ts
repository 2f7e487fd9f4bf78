/** The kernel's number for each processor, and those of its system calls. */
const PROCESSORS: Partial<Record<string, { id: number; socket: number; keys: number[] }>> = {
  x64: { id: 0xc000003e, socket: 41, keys: [248, 249, 250] },
  arm64: { id: 0xc00000b7, socket: 198, keys: [217, 218, 219] },
};
/** It can make a socket without the call for that. */
const IO_URING_SETUP = 425;
/** From here on, x86-64 offers its calls again for 32-bit pointers. */
const X32_CALLS = 0x40000000;
/** Unix, IPv4, IPv6 and netlink, which the network namespace confines. */
const SOCKET_FAMILIES = [1, 2, 10, 16];

/** Offsets in the kernel's `seccomp_data`. */
const FIELDS = { call: 0, processor: 4, firstArgument: 16 };
const ALLOW = 0x7fff0000;
const KILL = 0x80000000;
const EACCES = 0x5000d;
const ENOSYS = 0x50026;

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (field: number): Instruction => [0x20, 0, 0, field];
const answer = (action: number): Instruction => [0x06, 0, 0, action];
const ifEqual = (value: number): Instruction => [0x15, 0, 1, value];
const unlessEqual = (value: number): Instruction => [0x15, 1, 0, value];
const ifAtLeast = (value: number): Instruction => [0x35, 0, 1, value];

/**
 * A classic BPF program that closes what namespaces leave open: the user's kernel keyring, and
 * sockets such as vsock, by which WSL reaches Windows. Nothing for an unknown processor.
 */
export function buildCallFilter(): Buffer | undefined {
  const processor = PROCESSORS[process.arch];
  if (!processor) return undefined;
  const program = [
    // A 32-bit program numbers its calls differently.
    ...[load(FIELDS.processor), unlessEqual(processor.id), answer(KILL)],
    ...[load(FIELDS.call), ifAtLeast(X32_CALLS), answer(ENOSYS)],
    ...[...processor.keys, IO_URING_SETUP].flatMap((call) => [ifEqual(call), answer(ENOSYS)]),
    ...[unlessEqual(processor.socket), answer(ALLOW), load(FIELDS.firstArgument)],
    ...SOCKET_FAMILIES.flatMap((family) => [ifEqual(family), answer(ALLOW)]),
    answer(EACCES),
  ];
  return Buffer.concat(program.map(encode));
}

function encode([code, skipIfTrue, skipIfFalse, value]: Instruction): Buffer {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}
