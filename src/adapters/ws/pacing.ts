import type { Client } from '../../index.js';
import { POSITIVE, type Rules } from '../../options.js';
import { listeningMs, startClock } from '../clock.js';
import { Pinger } from './pinger.js';
import { onEnd, type Socket, TIMER_MS } from './socket.js';

export interface PacingOptions {
  /** How often the client must acknowledge, and how long it may take. Default: 1,000. */
  readonly ackMs?: number | undefined;
  /** How long it may stall before it is closed. Default: 30,000. */
  readonly maxStallMs?: number | undefined;
}

export const PACING_RULES: Rules<PacingOptions> = { ackMs: POSITIVE, maxStallMs: TIMER_MS };

/** Returns a `send` that stalls the client while an acknowledgement is overdue. */
export function pacedSend(
  socket: Socket,
  { ackMs = 1000, maxStallMs = 30_000 }: PacingOptions,
  client: Client,
  onStalledTooLong: () => void,
): (frame: Uint8Array) => void {
  const stopClock = startClock();
  let askedMs = -Infinity;
  let stallTimer: NodeJS.Timeout | undefined;
  const awaitAnswer = (untilMs: number): void => {
    const leftMs = untilMs - listeningMs();
    if (leftMs > 0) stallTimer = setTimeout(awaitAnswer, leftMs, untilMs).unref();
    else onStalledTooLong();
  };
  const pinger = new Pinger(socket, () => {
    clearTimeout(stallTimer);
    client.isStalled = false;
  });
  onEnd(socket, () => {
    clearTimeout(stallTimer);
    stopClock();
  });
  // Pings ride along with frames: a timer for each socket would wake the process far more often.
  return (frame) => {
    socket.send(frame);
    const nowMs = listeningMs();
    if (nowMs - askedMs < ackMs) return;
    if (pinger.ask()) askedMs = nowMs;
    else if (!client.isStalled) {
      client.isStalled = true;
      awaitAnswer(nowMs + maxStallMs);
    }
  };
}
