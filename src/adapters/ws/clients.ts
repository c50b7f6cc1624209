import { type NodeId, toId } from '../../ids.js';
import { checkOptions, checkValue, POSITIVE, type Rules, rule } from '../../options.js';
import type { Client } from '../../relay/clients.js';
import { Origin } from '../../relay/origin.js';
import { Relay } from '../../relay/relay.js';
import { VANTAGE_RULES, type Vantage, type Viewer } from '../../world/viewer.js';
import { World } from '../../world/world.js';
import { close, OPEN, onEnd, Probe, SOCKET, type Socket, TIMER_MS } from './socket.js';

export interface PacingOptions {
  /** How often the client must acknowledge, and how long it may take. Default: 1,000. */
  readonly ackMs?: number | undefined;
  /** How long it may stall before it is closed. Default: 30,000. */
  readonly maxStallMs?: number | undefined;
}

export interface AttachOptions extends Vantage, PacingOptions {}

const PACING_RULES: Rules<PacingOptions> = { ackMs: POSITIVE, maxStallMs: TIMER_MS };
const HOST = rule('a World, an Origin or a Relay', (value) =>
  [World, Origin, Relay].some((kind) => value instanceof kind),
);

/** The viewer of a socket that has closed before it was attached. */
const GONE: Viewer = { update() {}, pause() {}, resume() {}, isStalled: true };

const sockets = new WeakMap<Viewer, Socket>();

/**
 * Makes a viewer of a socket that the game has accepted and authenticated, until the socket closes. An
 * older socket with the same id is closed, since a client that reconnects is often first to notice.
 */
export function attach(
  world: World,
  viewer: NodeId,
  socket: Socket,
  options?: AttachOptions,
): Viewer;
/** Serves a viewer of an origin through a socket that the game has accepted and authenticated. */
export function attach(
  home: Origin | Relay,
  viewer: NodeId,
  socket: Socket,
  options?: PacingOptions,
): void;
export function attach(
  host: World | Origin | Relay,
  viewer: NodeId,
  socket: Socket,
  options: AttachOptions = {},
): Viewer | undefined {
  checkValue('The first argument', host, HOST);
  checkValue('The socket', socket, SOCKET);
  const id = toId(viewer);
  if (host instanceof World) return attachViewer(host, id, socket, options);
  checkOptions<PacingOptions>('attach behind an origin', options, PACING_RULES);
  if (socket.readyState !== OPEN) return undefined;
  if (host instanceof Origin) host.salt(Math.random());
  const client = host.connect(id, {
    send: (frame) => send(frame),
    onClose: (reason) => close(socket, reason),
  });
  const send = pace(socket, options, client, () => client.close());
  return undefined;
}

function attachViewer(world: World, id: string, socket: Socket, options: AttachOptions): Viewer {
  checkOptions('attach', options, { ...VANTAGE_RULES, ...PACING_RULES });
  const { follow, at, mask } = options;
  // Its close event may be gone already, and it must not push a live socket out.
  if (socket.readyState !== OPEN) return GONE;
  const older = world.viewer(id);
  const olderSocket = older && sockets.get(older);
  if (older && olderSocket) {
    // A bad vantage throws here, while nothing is lost yet.
    older.update({ follow, at, mask });
    if (olderSocket === socket) return older;
    close(olderSocket, 'replaced');
    world.removeViewer(id);
  }

  const onOverflow = (): void => close(socket, 'overflow');
  const viewer = world.addViewer(id, {
    follow,
    at,
    mask,
    send: (frame) => send(frame),
    onOverflow,
  });
  const send = pace(socket, options, viewer, () => {
    if (world.viewer(id) === viewer) world.removeViewer(id);
  });
  sockets.set(viewer, socket);
  return viewer;
}

/** Returns a `send` that stalls the client while an acknowledgement is overdue. */
function pace(
  socket: Socket,
  { ackMs = 1000, maxStallMs = 30_000 }: PacingOptions,
  client: Pick<Client, 'isStalled'>,
  detach: () => void,
): (frame: Uint8Array) => void {
  let askedAt = performance.now() - ackMs;
  let stall: NodeJS.Timeout | undefined;
  const probe = new Probe(socket, () => {
    clearTimeout(stall);
    stall = undefined;
    client.isStalled = false;
  });
  onEnd(socket, () => {
    clearTimeout(stall);
    detach();
  });
  // Pings ride along with frames: a timer for each socket would wake the process far more often.
  return (frame) => {
    socket.send(frame);
    const now = performance.now();
    if (now - askedAt < ackMs) return;
    if (probe.ask()) {
      askedAt = now;
      return;
    }
    client.isStalled = true;
    stall ??= setTimeout(() => {
      detach();
      close(socket, 'stalled');
    }, maxStallMs).unref();
  };
}
