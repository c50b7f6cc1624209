import { ArborcastError, show } from '../../errors.js';
import { toId } from '../../ids.js';
import {
  type Client,
  type CloseReason,
  type NodeId,
  Origin,
  Relay,
  type Vantage,
  type Viewer,
  World,
} from '../../index.js';
import { checkOptions, checkValue, rule, TEXT } from '../../options.js';
import { DialProtocol } from './dial-protocol.js';
import { PACING_RULES, Pacer, type PacingOptions } from './pacing.js';
import { RelayTimers } from './relay-timers.js';
import { checkIsOpen, close, onEnd, type Socket } from './socket.js';

export interface AttachOptions extends Vantage, PacingOptions {}

export interface HomeOptions extends PacingOptions {
  /** What `origin.keyOf` gave for the viewer. With it, the socket is refused if another viewer has the id by now. */
  readonly key?: string | undefined;
}

type Host = World | Origin | Relay;

const HOST = rule('a World, an Origin or a Relay', (value) =>
  [World, Origin, Relay].some((kind) => value instanceof kind),
);
const OPTIONS = rule('an object', (value) => typeof value === 'object' && value !== null);

/** The viewer of a socket that has closed before it was attached. */
const GONE: Viewer = {
  canConnect: false,
  update() {},
  pause() {},
  resume() {},
  stats: () => ({
    isConnected: false,
    bytes: 0,
    stalls: 0,
    bytesPerSecond: Infinity,
    roundTripMs: undefined,
  }),
};

/** A viewer that a socket serves. */
interface Served {
  readonly host: Host;
  readonly id: string;
  readonly client: Client;
  /** The relay's timers, if the host is a relay. */
  readonly timers: RelayTimers | undefined;
  end(): void;
}

/** A socket serves one viewer at a time. */
interface Attachment {
  readonly pacer: Pacer;
  readonly protocol: DialProtocol;
  current: Served | undefined;
}

const attachments = new WeakMap<Socket, Attachment>();
/** The latest socket of each viewer in a world. */
const sockets = new WeakMap<Viewer, Socket>();
/** The viewers that `attach` has added, which end with their sockets. */
const added = new WeakSet<Viewer>();

/**
 * Serves a viewer through a socket that the game has accepted and authenticated. If the world has no viewer
 * with the id, one is added, and removed when its socket closes. An older socket with the same id is closed,
 * since a client that reconnects is often first to notice; the new one takes over its events and its position.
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
  options?: HomeOptions,
): void;
export function attach(
  host: Host,
  viewer: NodeId,
  socket: Socket,
  options: AttachOptions & HomeOptions = {},
): Viewer | undefined {
  checkValue('The first argument', host, HOST);
  checkValue('The options', options, OPTIONS);
  const id = toId(viewer);
  // The close event of a socket that is not open may be gone already, and it must not push a live one out.
  const isOpen = checkIsOpen(socket);
  if (host instanceof World) {
    const { ackMs, maxStallMs, capToLink, ...vantage } = options;
    checkOptions('attach', { ackMs, maxStallMs, capToLink }, PACING_RULES);
    if ('send' in vantage)
      throw new ArborcastError(
        'INVALID_OPTION',
        'attach has no option "send": it sends through the socket.',
      );
    return isOpen ? attachToWorld(host, id, socket, vantage, options) : GONE;
  }
  checkOptions<HomeOptions>('attach behind an origin', options, { ...PACING_RULES, key: TEXT });
  if (isOpen) serve(host, id, socket, options, { onClose: (reason) => close(socket, reason) });
  return undefined;
}

function attachToWorld(
  world: World,
  id: string,
  socket: Socket,
  vantage: Vantage,
  pacing: PacingOptions,
): Viewer {
  const known = world.viewer(id);
  if (known && !known.canConnect) {
    throw new ArborcastError(
      'INVALID_ID',
      `There is already a viewer ${show(id)}, with a send of its own. Remove it first.`,
    );
  }
  const isSameSocket = known && sockets.get(known) === socket;
  // A bad vantage throws here, while nothing is lost yet. An overflow ends the connection, which closes the socket.
  const viewer = known ?? world.addViewer(id, { ...vantage, onOverflow: () => {} });
  if (known) known.update(added.has(known) && !isSameSocket ? withDefaults(vantage) : vantage);
  else added.add(viewer);
  if (isSameSocket) return viewer;

  serve(world, id, socket, pacing, {
    // A game that removes a viewer which `attach` added may have another use for its socket.
    onClose: (reason) => {
      if (reason !== 'refused' || !added.has(viewer)) close(socket, reason);
      else setTimeout(() => closeIfDialing(socket)).unref();
    },
    onEnd: () => {
      const isCurrent = world.viewer(id) === viewer && sockets.get(viewer) === socket;
      if (isCurrent && added.has(viewer)) world.removeViewer(id);
    },
  });
  sockets.set(viewer, socket);
  return viewer;
}

/** `dial` has no other use for a socket than to be served a viewer, and would go on sending input that nobody hears. */
function closeIfDialing(socket: Socket): void {
  const { protocol, current } = attachmentOf(socket);
  if (protocol.hasGreeted && !current) close(socket, 'refused');
}

/** A socket that takes over a viewer does not inherit what the last one was allowed to see. */
function withDefaults(vantage: Vantage): Vantage {
  const { follow, at, mask = 0, channels = null, range = null, bytesPerSecond = null } = vantage;
  const keepsPosition = follow === undefined && at === undefined;
  return {
    ...vantage,
    mask,
    channels,
    range,
    bytesPerSecond,
    space: keepsPosition ? vantage.space : (vantage.space ?? null),
  };
}

/** `onClose` hears that the library has ended the connection, and `onEnd` that the socket has. */
function serve(
  host: Host,
  id: string,
  socket: Socket,
  options: HomeOptions,
  listeners: { onClose(reason: CloseReason): void; onEnd?(): void },
): void {
  const known = attachments.get(socket)?.current;
  if (known?.host === host && known.id === id) return;
  const attachment = attachmentOf(socket);
  const timers = host instanceof Relay ? RelayTimers.of(host) : undefined;
  let stopWatching: (() => void) | undefined;
  let current: Served | undefined;
  let isClosed = false;
  const client = host.connect(id, {
    ...(host instanceof World
      ? {}
      : { key: options.key, onRedirect: (address: string) => socket.send(address) }),
    send: (frame) => attachment.pacer.send(frame),
    onAck: (ack) => attachment.protocol.acknowledge(ack),
    onClose: (reason) => {
      isClosed = true;
      stopWatching?.();
      if (attachment.current === current) {
        attachment.current = undefined;
        attachment.pacer.release();
      }
      listeners.onClose(reason);
    },
  });
  // The connection that this one replaces may have connected again at once.
  if (isClosed) return;
  stopWatching = timers?.watchFeed();
  const end = (): void => {
    stopWatching?.();
    client.close();
    listeners.onEnd?.();
  };
  current = { host, id, client, timers, end };
  known?.end();
  attachment.current = current;
  attachment.protocol.serve(client);
  const onStalledTooLong = (): void => {
    end();
    close(socket, 'stalled');
  };
  attachment.pacer.serve({ client, options, onStalledTooLong });
}

/** Starts the signs of life on a socket whose client is known to follow `dial`'s protocol, even if it never says so. */
export function sendSignsOfLife(socket: Socket): void {
  attachments.get(socket)?.protocol.startBeating();
}

function attachmentOf(socket: Socket): Attachment {
  const known = attachments.get(socket);
  if (known) return known;
  const protocol = new DialProtocol(socket, () => attachment.current?.timers?.isFed ?? true);
  const attachment: Attachment = { pacer: new Pacer(socket), protocol, current: undefined };
  attachments.set(socket, attachment);
  onEnd(socket, () => {
    protocol.stop();
    attachment.current?.end();
  });
  socket.on('message', (message, isBinary) => {
    const { current } = attachment;
    protocol.receive(message, isBinary, current?.client);
    current?.timers?.sendInputSoon();
  });
  return attachment;
}
