import type { Network } from '../../network/model/network.js';
import type { PairSet } from '../../network/model/pair-set.js';
import type { Journal } from '../../trees/live/journal.js';
import type { GroupSettings } from '../settings.js';

/** What all parts of one forest share. A group with options of its own has a copy with other settings. */
export interface Context {
  readonly network: Network;
  readonly settings: GroupSettings;
  readonly journal: Journal;
  /** The nodes that every group may use, by index: the fixed root, the hub of `sspt` and the pool, while they are up. */
  readonly servers: Set<number>;
  /** The nodes that have been told to stop forwarding. */
  readonly drained: Set<number>;
  /** Under `estimate`, the pairs that must not be joined. */
  readonly forbidden: PairSet;
}

export function withSettings(context: Context, settings: GroupSettings): Context {
  const { network, journal, servers, drained, forbidden } = context;
  return { network, settings, journal, servers, drained, forbidden };
}
