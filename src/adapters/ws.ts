import { randomInt } from 'node:crypto';
import { type NodeId, toId } from '../network/values.js';
import { checkOptions, checkValue, POSITIVE, type Rules, rule, wholeBetween } from '../options.js';
import { VANTAGE_RULES, type Vantage, type Viewer } from '../world/viewer.js';
import type { World } from '../world/world.js';

/** The part of a socket of the `ws` package that is needed here. */
export interface Socket {
  readonly readyState: number;
  send(data: Uint8Array): void;
  ping(data: Uint8Array): void;
  close(code: number, reason: string): void;
  on(event: 'pong', listener: (data: Uint8Array) => void): unknown;
  on(event: 'close' | 'error', listener: () => void): unknown;
}

export interface AttachOptions extends Vantage {
  /** How often the client must acknowledge, and how long it may take. Default: 1,000. */
  readonly ackMs?: number | undefined;
  /** How long it may stall before it is closed. Default: 30,000. */
  readonly maxStallMs?: number | undefined;
}

const MAX_TIMER_MS = 2 ** 31 - 1;
const SOCKET = rule(
  'a socket of the ws package',
  (value) => typeof (value as Socket)?.ping === 'function',
);
const RULES: Rules<AttachOptions> = {
  ...VANTAGE_RULES,
  ackMs: POSITIVE,
  maxStallMs: wholeBetween(1, MAX_TIMER_MS),
};

const OPEN = 1;
const REPLACED = [4000, 'Another connection has taken this id.'] as const;
const STALLED = [4001, 'The client stalled for too long.'] as const;
const OVERFLOWED = [4002, 'Too many events queued up while the client stalled.'] as const;

/** The viewer of a socket that has closed before it was attached. */
const GONE: Viewer = { update() {}, pause() {}, resume() {}, isStalled: true };

const sockets = new WeakMap<Viewer, Socket>();

/**
 * Makes a viewer of a socket that the game has accepted and authenticated, until the socket closes. An
 * older socket with the same id is closed, since a client that reconnects is often first to notice.
 *
 * A socket's `bufferedAmount` stays 0 while megabytes wait in the kernel, so only an acknowledgement
 * shows a slow client: a ping, which queues behind the frames. While one is overdue, the viewer is paused.
 */
export function attach(
  world: World,
  viewerId: NodeId,
  socket: Socket,
  options: AttachOptions = {},
): Viewer {
  checkValue('The socket', socket, SOCKET);
  checkOptions('attach', options, RULES);
  const id = toId(viewerId);
  const { ackMs = 1000, maxStallMs = 30_000, ...vantage } = options;
  // Its close event may be gone already, and it must not push a live socket out.
  if (socket.readyState !== OPEN) return GONE;
  const older = world.viewer(id);
  if (older && sockets.has(older)) {
    // A bad vantage throws here, while nothing is lost yet.
    older.update(vantage);
    if (sockets.get(older) === socket) return older;
    sockets.get(older)?.close(...REPLACED);
    world.removeViewer(id);
  }

  let awaited: Buffer | undefined;
  let askedAt = performance.now() - ackMs;
  let stall: NodeJS.Timeout | undefined;
  const detach = (): void => {
    clearTimeout(stall);
    if (world.viewer(id) === viewer) world.removeViewer(id);
  };
  // Pings ride along with frames: a timer for each socket would wake the process far more often.
  const send = (frame: Uint8Array): void => {
    socket.send(frame);
    const now = performance.now();
    if (now - askedAt < ackMs) return;
    if (awaited) {
      viewer.isStalled = true;
      stall ??= setTimeout(() => {
        detach();
        socket.close(...STALLED);
      }, maxStallMs).unref();
      return;
    }
    // Unpredictable, so that a client cannot acknowledge what it has not read.
    awaited = Buffer.from(String(randomInt(1e6)));
    askedAt = now;
    socket.ping(awaited);
  };
  const onOverflow = (): void => socket.close(...OVERFLOWED);
  const viewer = world.addViewer(id, { ...vantage, send, onOverflow });
  sockets.set(viewer, socket);

  socket.on('pong', (data) => {
    if (!awaited?.equals(data)) return;
    clearTimeout(stall);
    awaited = stall = undefined;
    viewer.isStalled = false;
  });
  socket.on('close', detach);
  // Without a listener, garbage from one client would end the process.
  socket.on('error', detach);
  return viewer;
}
