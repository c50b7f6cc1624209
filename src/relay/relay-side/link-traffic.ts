import type { Forwarded } from '../../wire/status.js';

/** The totals are reported to the origin once in this many ticks. */
const REPORT_TICKS = 20;

export interface LinkTotals {
  /** Both since the link opened, overhead included, and without probes and statuses. */
  sentBytes: number;
  receivedBytes: number;
}

/** Counts the ticks' bytes on each of a relay's links. */
export class LinkTraffic {
  readonly #totals = new Map<string, LinkTotals>();
  /** The nodes that have been sent more than the origin knows. */
  readonly #unreported = new Set<string>();

  of(node: string): LinkTotals {
    const totals = this.#totals.get(node) ?? { sentBytes: 0, receivedBytes: 0 };
    this.#totals.set(node, totals);
    return totals;
  }

  onSent(node: string, bytes: number): void {
    this.of(node).sentBytes += bytes;
    this.#unreported.add(node);
  }

  /** Forgets the totals of a link that has opened or closed. */
  reset(node: string): void {
    this.#totals.delete(node);
    this.#unreported.delete(node);
  }

  /** What is to be reported in a tick. */
  take(tick: number): Forwarded[] {
    if (tick % REPORT_TICKS !== 0) return [];
    const nodes = [...this.#unreported];
    this.#unreported.clear();
    return nodes.map((relay) => ({ relay, bytes: this.of(relay).sentBytes }));
  }
}
