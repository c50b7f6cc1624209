import { ArborcastError } from '../../errors.js';
import { report } from '../../listeners.js';
import type { RelayLink } from '../../relay/links.js';
import type { Origin } from '../../relay/origin.js';
import { readStatus } from '../../relay/status.js';
import { Reader } from '../../world/reader.js';

/** A relay speaks four times a second. After the first time an older one may have its id, and after the second it is forgotten. */
const SILENT_MS = 1000;
const GONE_MS = 30_000;

interface Entry {
  readonly link: RelayLink;
  /** The process that has the id, and since when only an older one has been heard. */
  readonly instance: number;
  contestedMs: number | undefined;
  heardMs: number;
  isTwinReported: boolean;
}

/** Keeps a link for each relay that speaks on Redis. Of two processes with one id, the newer has it. */
export class Roster {
  readonly #origin: Origin;
  readonly #send: (relay: string, message: Uint8Array) => void;
  readonly #entries = new Map<string, Entry>();

  constructor(origin: Origin, send: (relay: string, message: Uint8Array) => void) {
    this.#origin = origin;
    this.#send = send;
  }

  receive(message: Uint8Array): void {
    try {
      const reader = new Reader(message, 'message');
      const [id, instance, status] = [reader.text(), reader.number(), reader.sized()];
      // Garbage must neither make a relay nor end one.
      readStatus(status);
      this.#linkOf(id, instance)?.receive(status);
    } catch (error) {
      report(this.#origin, error, 'Redis');
    }
  }

  sweep(): void {
    for (const [id, { link, heardMs }] of this.#entries) {
      if (performance.now() - heardMs < GONE_MS) continue;
      link.close();
      this.#entries.delete(id);
    }
  }

  close(): void {
    for (const { link } of this.#entries.values()) link.close();
    this.#entries.clear();
  }

  #linkOf(id: string, instance: number): RelayLink | undefined {
    const now = performance.now();
    const entry = this.#entries.get(id);
    if (entry?.instance === instance) {
      const isFirstTwin = entry.contestedMs !== undefined && !entry.isTwinReported;
      entry.isTwinReported ||= isFirstTwin;
      entry.contestedMs = undefined;
      entry.heardMs = now;
      const message = 'Two relays have this id, and only the newer is heard. Give each its own.';
      if (isFirstTwin) report(this.#origin, new ArborcastError('INVALID_ID', message), id);
      return entry.link;
    }
    if (entry && instance < entry.instance) {
      entry.contestedMs ??= now;
      if (now - entry.contestedMs < SILENT_MS) return undefined;
    }
    const link = this.#origin.linkOver('broker', id, {
      send: (message) => this.#send(id, message),
      onClose: () => this.#entries.delete(id),
    });
    this.#entries.set(id, {
      link,
      instance,
      contestedMs: undefined,
      heardMs: now,
      isTwinReported: false,
    });
    return link;
  }
}
