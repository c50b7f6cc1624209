import type { RemovedLinks } from '../../network/model/adjacency.js';
import type { LinkInput, LinkPair } from '../../network/model/values.js';

/** What one call asks of a group or of the network. Nodes are indices in the network. */
export type Request =
  | {
      readonly kind: 'join' | 'join as leaf' | 'leave';
      readonly group: string;
      readonly node: number;
    }
  /** The link between two nodes, the lower first, has been changed. It was `before`. */
  | {
      readonly kind: 'link';
      readonly low: number;
      readonly high: number;
      readonly before: LinkPair | undefined;
    }
  /** A group has been given other options. */
  | { readonly kind: 'configure'; readonly name: string }
  /** A node has been drained, or has resumed forwarding. */
  | { readonly kind: 'role'; readonly node: number }
  /** Two nodes, the lower first, may no longer be joined by an estimated link, or may be again. */
  | { readonly kind: 'estimate'; readonly low: number; readonly high: number }
  /** A node has been added, or has joined the pool. */
  | { readonly kind: 'add'; readonly node: number }
  /** A node has failed, and has lost these links. */
  | { readonly kind: 'fail'; readonly node: number; readonly links: RemovedLinks }
  /** An `AoiManager` commits, so the call is more than jitter even if nobody has moved. */
  | { readonly kind: 'commit' }
  | { readonly kind: 'rebalance' };

/**
 * All that one call or one batch asks of a manager. The network changes at once, and the journal can undo that; the
 * groups follow at the end, all together. A node that fails keeps its index until then.
 */
export class Transaction {
  readonly requests: Request[] = [];
  /** The nodes that have failed and have not been added again. */
  readonly down = new Set<number>();
  /** What is to be done once it has all been carried out. */
  readonly afterwards: (() => void)[] = [];

  /** The weights from one node to another before the first request that changed them; undefined if none has. */
  linkBefore(from: number, to: number): LinkInput | undefined {
    for (const request of this.requests) {
      if (
        request.kind === 'link' &&
        request.low === Math.min(from, to) &&
        request.high === Math.max(from, to)
      )
        return from < to ? request.before?.there : request.before?.back;
      if (request.kind === 'fail' && request.node === from)
        return request.links.pairWith(to)?.there;
      if (request.kind === 'fail' && request.node === to) return request.links.pairWith(from)?.back;
    }
    return undefined;
  }
}
