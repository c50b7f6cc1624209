import type { Network } from '../../network/model/network.js';
import type { Journal } from '../../trees/live/journal.js';
import type { Settings } from '../options.js';

/** What all parts of one forest share. */
export interface Context {
  readonly network: Network;
  readonly settings: Settings;
  readonly journal: Journal;
  /** The nodes that every group may use, by index: the fixed root, the hub of `sspt` and the pool, while they are up. */
  readonly servers: Set<number>;
}
