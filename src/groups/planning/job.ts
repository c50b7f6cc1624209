import type { Parents } from '../../trees/problem/problem.js';

/** Why a tree needs planning, from the least reason to the greatest. */
export const Cause = {
  /** Links have wavered, but none has drifted. */
  JITTER: 0,
  /** Leaves have come and gone, at the homes that the tree has. */
  LEAVES: 1,
  /** An earlier call left it some search to do. */
  BACKLOG: 2,
  /** A link has drifted, or a server has come or gone. */
  NETWORK: 3,
  /** A member, a home or the root has come or gone. */
  MEMBERS: 4,
} as const;
export type Cause = (typeof Cause)[keyof typeof Cause];

/** A member may exceed a stretch limit by this factor before jitter changes the tree, since the limit itself jitters. */
export const LEEWAY = 1.05;

/** What has happened to one tree since it was last planned. Nodes are slots. */
export class Job {
  cause: Cause = Cause.JITTER;
  /** The nodes around which something has changed. */
  readonly centres: number[] = [];
  /** The nodes that may now have a better place, such as the ends of a link that has drifted. */
  readonly movable: number[] = [];
  /** How many members and homes have come or gone. */
  changes = 0;
  /** Gives a tree that is likely to hold all bounds. */
  fallback: (() => Parents) | undefined;
  /** Whether that tree is worth a try even if the repaired one holds them. */
  isFallbackPromising = false;

  raise(cause: Cause): void {
    if (cause > this.cause) this.cause = cause;
  }

  /** Takes note of a member or a home that has come or gone. */
  onTerminalChanged(slot: number): void {
    this.raise(Cause.MEMBERS);
    this.centres.push(slot);
    this.changes++;
  }

  /** Takes note of a link that matters to the tree. If that has only jittered, the job is just to check the bounds. */
  onLinkChanged(u: number, v: number, hasDrifted: boolean): void {
    if (!hasDrifted) return;
    this.raise(Cause.NETWORK);
    this.centres.push(u, v);
    this.movable.push(u, v);
  }
}
