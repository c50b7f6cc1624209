import type { NodeId } from '../../ids.js';
import { checkOptions, checkValue, rule } from '../../options.js';
import { Origin } from '../../relay/origin.js';
import { Relay } from '../../relay/relay.js';
import { close, OPEN, onEnd, Probe, SOCKET, type Socket, TIMER_MS } from './socket.js';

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
  checkValue('The socket', socket, SOCKET);
  checkOptions('attachLink', options, { maxStallMs: TIMER_MS });
  checkValue(
    'The socket',
    socket,
    rule("open: wait for its 'open' event", () => socket.readyState >= OPEN),
  );
  if (socket.readyState !== OPEN) return;
  const { maxStallMs = 3000 } = options;
  if (node instanceof Origin) node.salt(Math.random());
  const link = node.link(other, {
    send: (message) => socket.send(message),
    onClose: (reason) => close(socket, reason),
  });

  let missed = 0;
  const probe = new Probe(socket, () => {
    missed = 0;
  });
  const beat = setInterval(() => {
    if (!probe.ask() && ++missed >= BEATS) socket.terminate();
    // The origin's end may have begun to listen late, after an authentication that took time.
    else if (node instanceof Relay && String(other) === node.origin) node.greet();
  }, maxStallMs / BEATS).unref();
  socket.on('message', (message) => link.receive(message));
  onEnd(socket, () => {
    clearInterval(beat);
    link.close();
  });
}
