import { type Endpoint, type NodeId, Origin, Relay, Router } from '../../index.js';
import { checkOptions, checkValue, FUNCTION, rule } from '../../options.js';
import { listeningMs, startClock } from '../clock.js';
import { Pinger } from './pinger.js';
import { checkIsOpen, close, onEnd, type Socket, TIMER_MS } from './socket.js';

export interface LinkOptions {
  /** How long the far end may leave a ping unanswered before the socket is ended. Default: 3,000. */
  readonly maxStallMs?: number | undefined;
  /** Told the link's round trip in ms: soon after it opens, and then every 5 s. It is the least of the pings since. */
  readonly onRoundTrip?: ((ms: number) => void) | undefined;
}

const NODE = rule(
  'an Origin, a Relay or a Router',
  (value) => value instanceof Origin || value instanceof Relay || value instanceof Router,
);
/** A stall is counted in beats, so that a pause of this process does not pass for one of the other. */
const BEATS = 6;
const ROUND_TRIP_REPORT_MS = 5000;

/**
 * Links an origin, a relay or a router to another node, through an open socket that the game has authenticated.
 * Both ends call it. When the socket closes, it is for the game to open another; a router asks for that by `dial`, and
 * has the socket closed when it hangs up.
 */
export function attachLink(
  node: Origin | Relay | Router,
  other: NodeId,
  socket: Socket,
  options: LinkOptions = {},
): void {
  checkValue('The first argument', node, NODE);
  checkOptions('attachLink', options, { maxStallMs: TIMER_MS, onRoundTrip: FUNCTION });
  if (!checkIsOpen(socket)) return;
  const { maxStallMs = 3000, onRoundTrip } = options;
  const endpoint: Endpoint = {
    send: (message) => socket.send(message),
    onClose: (reason) => close(socket, reason),
  };
  const link =
    node instanceof Router
      ? node.link(other, endpoint)
      : node.link(other, { ...endpoint, clock: listeningMs });
  const hangUp = (peer: string): void => {
    if (peer === String(other)) socket.close(1000, 'No tree needs this link.');
  };
  if (node instanceof Router) node.on('hangUp', hangUp);

  const stopClock = startClock();
  let missedBeats = 0;
  let [leastMs, reportedMs] = [Infinity, -Infinity];
  const pinger = new Pinger<{ sentMs: number }>(socket, ({ sentMs }) => {
    const nowMs = performance.now();
    missedBeats = 0;
    leastMs = Math.min(leastMs, nowMs - sentMs);
    if (nowMs - reportedMs < ROUND_TRIP_REPORT_MS) return;
    onRoundTrip?.(leastMs);
    [leastMs, reportedMs] = [Infinity, nowMs];
  });
  const timer = setInterval(() => {
    if (!pinger.oldest) pinger.ping({ sentMs: performance.now() });
    else missedBeats++;
    if (missedBeats >= BEATS) socket.terminate();
    // The origin's end may have begun to listen late, after an authentication that took time.
    else if (node instanceof Relay && String(other) === node.origin) node.sendStatus();
  }, maxStallMs / BEATS).unref();
  socket.on('message', (message) => link.receive(message));
  onEnd(socket, () => {
    clearInterval(timer);
    stopClock();
    if (node instanceof Router) node.off('hangUp', hangUp);
    link.close();
  });
}
