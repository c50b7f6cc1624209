import { ID, type NodeId } from '../ids.js';
import { NetworkDraft } from '../network/model/draft.js';
import { checkNetwork, Network } from '../network/model/network.js';
import { checkOptions, checkValue, LIST, oneOf, type Rules, required, rule } from '../options.js';
import { CONSTRAINT_RULES, type Constraints, type Participants } from '../trees/problem/options.js';
import { problemOf, withStretch } from '../trees/problem/request.js';
import { Tree } from '../trees/result/tree.js';
import { type ReducerName, reduce, reducers, TUNING_RULES, type Tuning } from './reduce.js';

export interface ReducerOptions extends Tuning {
  /** The non-members that may relay. Default: none. */
  readonly pool?: Iterable<NodeId> | undefined;
}

export interface Reduction
  extends Pick<Participants, 'members'>,
    Pick<Constraints, 'leaves' | 'maxDelay' | 'maxStretch'> {
  readonly root: NodeId;
  /** The group's last tree, whose pool nodes the F reducers keep. */
  readonly previous?: Tree | undefined;
}

const { leaves, maxDelay, maxStretch } = CONSTRAINT_RULES;
const RULES: Rules<Reduction> = {
  root: required(ID),
  members: required(LIST),
  leaves,
  maxDelay,
  maxStretch,
  previous: rule('a tree', (value) => value instanceof Tree),
};

/** Shrinks a network to what one group needs. It remembers whose turn it is in the pool. */
export class Reducer {
  readonly #name: ReducerName;
  readonly #tuning: Tuning;
  readonly #pool: readonly NodeId[];
  #turn = 0;

  constructor(name: ReducerName, options: ReducerOptions = {}) {
    checkValue('The reducer', name, oneOf(reducers));
    checkOptions('Reducer', options, { pool: LIST, ...TUNING_RULES });
    this.#name = name;
    this.#tuning = { k: options.k, poolShare: options.poolShare };
    this.#pool = [...(options.pool ?? [])];
  }

  /**
   * A new network of the root, the members and some of the pool. A member that could be reached, or
   * reached within the bound, still can.
   */
  reduce(network: Network, reduction: Reduction): Network {
    checkNetwork('reduce', network);
    checkOptions('reduce', reduction, RULES);
    const whole = problemOf(network, { ...reduction, relays: this.#pool });
    const { ids } = whole.graph;
    const cutOff = [...whole.members].filter((v) => whole.paths.fastest.previous[v] < 0);
    const problem = withStretch(whole.without(cutOff), reduction.maxStretch);
    const previous = Int32Array.from(ids, (id, v) => (reduction.previous?.has(id) ? v : -1));
    const { reduced, turn } = reduce(problem, this.#name, this.#tuning, {
      turn: this.#turn,
      previous,
    });
    this.#turn = turn;

    const { start, to, delay, cost } = reduced.graph;
    const draft = new NetworkDraft();
    for (const v of whole.terminals) draft.addNode(ids[v]);
    ids.forEach((id, u) => {
      for (let arc = start[u]; arc < start[u + 1]; arc++) {
        if (delay[arc] === Infinity) continue;
        draft.addLink(
          id,
          ids[to[arc]],
          { delay: delay[arc], cost: cost[arc], isCostGiven: cost !== delay },
          'only from',
        );
      }
    });
    return Network.fromDraft(draft);
  }
}
