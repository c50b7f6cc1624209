import { type NodeId, Origin, Relay } from '../../index.js';
import { checkOptions, checkValue, rule } from '../../options.js';
import { listeningMs, startClock } from '../clock.js';
import { Pinger } from './pinger.js';
import { checkIsOpen, close, onEnd, type Socket, TIMER_MS } from './socket.js';

export interface LinkOptions {
  /** How long the far end may leave a ping unanswered before the socket is ended. Default: 3,000. */
  readonly maxStallMs?: number | undefined;
}

const NODE = rule(
  'an Origin or a Relay',
  (value) => value instanceof Origin || value instanceof Relay,
);
/** A stall is counted in beats, so that a pause of this process does not pass for one of the other. */
const BEATS = 6;

/**
 * Links an origin or a relay to another node, through an open socket that the game has authenticated.
 * Both ends call it. When the socket closes, it is for the game to open another.
 */
export function attachLink(
  node: Origin | Relay,
  other: NodeId,
  socket: Socket,
  options: LinkOptions = {},
): void {
  checkValue('The first argument', node, NODE);
  checkOptions('attachLink', options, { maxStallMs: TIMER_MS });
  if (!checkIsOpen(socket)) return;
  const { maxStallMs = 3000 } = options;
  const link = node.link(other, {
    send: (message) => socket.send(message),
    onClose: (reason) => close(socket, reason),
    clock: listeningMs,
  });

  const stopClock = startClock();
  let missedBeats = 0;
  const pinger = new Pinger<true>(socket, () => {
    missedBeats = 0;
  });
  const timer = setInterval(() => {
    if (!pinger.oldest) pinger.ping(true);
    else missedBeats++;
    if (missedBeats >= BEATS) socket.terminate();
    // The origin's end may have begun to listen late, after an authentication that took time.
    else if (node instanceof Relay && String(other) === node.origin) node.sendStatus();
  }, maxStallMs / BEATS).unref();
  socket.on('message', (message) => link.receive(message));
  onEnd(socket, () => {
    clearInterval(timer);
    stopClock();
    link.close();
  });
}
