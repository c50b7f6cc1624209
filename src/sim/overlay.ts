import { type NodeId, toId } from '../ids.js';
import { Search } from '../network/kernels/search.js';
import { NetworkDraft } from '../network/model/draft.js';
import { checkNetwork, Network } from '../network/model/network.js';
import { checkSize } from '../network/model/values.js';
import { checkOptions, LIST, NOT_NEGATIVE } from '../options.js';

export interface OverlayOptions {
  /** The routers that have a client. Default: all. */
  readonly clients?: Iterable<NodeId> | undefined;
  /** The delay added for each router passed on the way. Default: 0. */
  readonly penalty?: number | undefined;
}

/**
 * What clients see of a router topology: a link for each pair, whose delay is that of the fastest
 * router path and whose cost is that path's hops.
 */
export function overlayOf(routers: Network, options: OverlayOptions = {}): Network {
  checkNetwork('overlayOf', routers);
  checkOptions('overlayOf', options, { clients: LIST, penalty: NOT_NEGATIVE });
  const { penalty = 0 } = options;
  const clients = [...new Set(Array.from(options.clients ?? routers.nodes(), toId))];
  checkSize(clients.length, (clients.length * (clients.length - 1)) / 2);
  const graph = routers.wholeGraph();
  const indices = clients.map((id) => routers.placeOf(id, 'client'));
  const draft = new NetworkDraft();
  for (const id of clients) draft.addNode(id);
  clients.forEach((id, i) => {
    const { distance, length } = new Search(graph, graph.delay)
      .addSource(indices[i])
      .finish(indices);
    for (let j = 0; j < (graph.isSymmetric ? i : clients.length); j++) {
      const hops = length[indices[j]] - 1;
      const delay = distance[indices[j]] + penalty * (hops - 1);
      if (hops > 0)
        draft.addLink(
          id,
          clients[j],
          { delay, cost: hops, isCostGiven: true },
          graph.isSymmetric ? 'between' : 'only from',
        );
    }
  });
  return Network.fromDraft(draft);
}
