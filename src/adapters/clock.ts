const BEAT_MS = 25;
/** A longer time between two beats means that this process was paused or busy. */
const MAX_STEP_MS = 2 * BEAT_MS;

let listenedMs = 0;
let totalPausedMs = 0;
let lastBeatMs = 0;
let timer: NodeJS.Timeout | undefined;
let users = 0;

/**
 * The time in which this process could read its sockets. It stands still while the process is paused or
 * its event loop is blocked, so a peer that is timed by it is never blamed for that.
 */
export function listeningMs(): number {
  return listenedMs + Math.min(MAX_STEP_MS, performance.now() - lastBeatMs);
}

/** The time for which this process has been paused or busy, up to the last beat. */
export function pausedMs(): number {
  return totalPausedMs;
}

/** Keeps both clocks running until the returned function is called. */
export function startClock(): () => void {
  if (users++ === 0) {
    lastBeatMs = performance.now();
    timer = setInterval(beat, BEAT_MS).unref();
  }
  let isStopped = false;
  return () => {
    if (!isStopped && --users === 0) clearInterval(timer);
    isStopped = true;
  };
}

function beat(): void {
  listenedMs = listeningMs();
  totalPausedMs += Math.max(0, performance.now() - lastBeatMs - MAX_STEP_MS);
  lastBeatMs = performance.now();
}
