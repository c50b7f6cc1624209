import { ID, type NodeId } from '../../ids.js';
import type { Network } from '../../network/model/network.js';
import { NOT_NEGATIVE, orFunction, POSITIVE, type Rules, rule } from '../../options.js';
import { CONSTRAINT_RULES, type Constraints, DEGREE, LIMIT } from '../../trees/problem/options.js';
import { CAPACITY } from './placement.js';

export interface OriginOptions extends Pick<Constraints, 'maxStretch' | 'minimize'> {
  /** Its name in the network, in pings and to the relays. Default: `origin`. */
  readonly id?: NodeId | undefined;
  /** The links that trees may use, with their prices and first guesses at their round trips. Default: every open link, priced by its round trip. */
  readonly network?: Network | undefined;
  /** The most delay from the origin to a relay in a tile's tree. */
  readonly maxDelay?: number | undefined;
  /** The most neighbours of a node in a tile's tree. */
  readonly maxDegree?: number | undefined;
  /** The most viewers at a relay. Default: no limit. */
  readonly capacity?: number | ((relay: string) => number) | undefined;
  /** How far a relay may fall behind before it counts as down. Default: 1,000. */
  readonly timeoutMs?: number | undefined;
  /** How long a relay may be down before its viewers get other homes. Default: 3,000. */
  readonly graceMs?: number | undefined;
  /** How long events are kept for replay. Default: the world's `replayMs`. */
  readonly replayMs?: number | undefined;
}

export const ORIGIN_RULES: Rules<OriginOptions> = {
  id: ID,
  network: rule('a Network', (value) => typeof value === 'object' && value !== null),
  maxDelay: LIMIT,
  maxStretch: CONSTRAINT_RULES.maxStretch,
  minimize: CONSTRAINT_RULES.minimize,
  maxDegree: DEGREE,
  capacity: orFunction(CAPACITY),
  timeoutMs: POSITIVE,
  graceMs: NOT_NEGATIVE,
  replayMs: NOT_NEGATIVE,
};
