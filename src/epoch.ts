/**
 * A number by which others tell this start of a server, a relay or a manager from any other. It is the one thing
 * in the core that must not repeat from run to run: a game's clock, its seed and its calls all may.
 */
export function drawEpoch(): number {
  const [random] = crypto.getRandomValues(new Uint32Array(1));
  // Always four bytes as a varint, so that byte counts do repeat.
  return 2 ** 21 + (random % (2 ** 28 - 2 ** 21));
}
