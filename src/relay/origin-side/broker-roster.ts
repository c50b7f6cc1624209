import { ArborcastError } from '../../errors.js';
import { readEnvelope, readStatus } from '../../wire/status.js';
import { relayChannel } from '../channels.js';
import type { Broker, LinkEndpoint, RelayLink } from '../transport.js';

/** When only an older process with a relay's id has been heard for this long, it gets the id. */
const TAKEOVER_MS = 1000;
/** The link of a relay that has been silent for this long is closed. */
const SILENCE_MS = 30_000;

interface Entry {
  readonly link: RelayLink;
  /** The process that has the id. */
  readonly instance: number;
  heardMs: number;
  /** Since when only an older process with the id has been heard. */
  contestedMs: number | undefined;
  isContestReported: boolean;
}

interface RosterOwner {
  openLink(relay: string, endpoint: LinkEndpoint): RelayLink;
  onError(error: unknown, id: string): void;
}

/** Keeps a link for each relay that speaks on a broker. Of two processes with one id, the newer has it. */
export class BrokerRoster {
  readonly broker: Broker;
  readonly #owner: RosterOwner;
  readonly #entries = new Map<string, Entry>();

  constructor(broker: Broker, owner: RosterOwner) {
    this.broker = broker;
    this.#owner = owner;
  }

  receive(message: Uint8Array | ArrayBuffer): void {
    try {
      const { relay, instance, status } = readEnvelope(message);
      // Garbage must neither open a link nor close one.
      readStatus(status);
      this.#linkOf(relay, instance)?.receive(status);
    } catch (error) {
      this.#owner.onError(error, 'broker');
    }
  }

  closeSilentLinks(): void {
    const nowMs = this.broker.clock();
    for (const [id, { link, heardMs }] of this.#entries) {
      if (nowMs - heardMs < SILENCE_MS) continue;
      link.close();
      this.#entries.delete(id);
    }
  }

  close(): void {
    for (const { link } of this.#entries.values()) link.close();
    this.#entries.clear();
  }

  #linkOf(id: string, instance: number): RelayLink | undefined {
    const { broker } = this;
    const nowMs = broker.clock();
    const entry = this.#entries.get(id);
    if (entry?.instance === instance) {
      const isFirstContest = entry.contestedMs !== undefined && !entry.isContestReported;
      entry.isContestReported ||= isFirstContest;
      entry.contestedMs = undefined;
      entry.heardMs = nowMs;
      const message = 'Two relays have this id, and only the newer is heard. Give each its own.';
      if (isFirstContest) this.#owner.onError(new ArborcastError('INVALID_ID', message), id);
      return entry.link;
    }
    if (entry && instance < entry.instance) {
      entry.contestedMs ??= nowMs;
      if (nowMs - entry.contestedMs < TAKEOVER_MS) return undefined;
    }
    // That shows a relay's death far sooner than its silence does.
    const onUnheard = (): void => {
      if (this.#entries.get(id)?.link !== link) return;
      link.close();
      this.#entries.delete(id);
    };
    const link = this.#owner.openLink(id, {
      send: (message) => broker.publish(relayChannel(id), message, onUnheard),
      onClose: () => this.#entries.delete(id),
      clock: () => broker.clock(),
    });
    this.#entries.set(id, {
      link,
      instance,
      heardMs: nowMs,
      contestedMs: undefined,
      isContestReported: false,
    });
    return link;
  }
}
