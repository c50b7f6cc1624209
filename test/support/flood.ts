// What happens when each sender's message is flooded over a list of edges, worked out message by message.
import { atMost, valueFor } from './oracles.js';

export function sendersOf({ root, members, senders }) {
  const rootIds = root === undefined ? [] : [root];
  return [...new Set(senders === 'all' ? [...rootIds, ...members] : (senders ?? rootIds))];
}

/** Each hop of one sender's message, with the delay and the edges that it has behind it on arrival. */
export function flood(linkOf, edges, sender, hopDelay?) {
  const hops = [{ to: sender, from: undefined, delay: 0, count: 0 }];
  for (const { to: node, from, delay, count } of hops) {
    for (const edge of edges.filter((ends) => ends.includes(node))) {
      const to = edge[0] === node ? edge[1] : edge[0];
      if (to === from) continue;
      const wait = node === sender ? 0 : valueFor(hopDelay, node, 0);
      const link = linkOf(node, to);
      hops.push({ to, from: node, link, delay: delay + wait + link.delay, count: count + 1 });
    }
  }
  return hops.slice(1);
}

/** The longest of the fastest routes from a sender to a member, by Bellman and Ford. */
export function farthestPair(network, options) {
  const { root, members, relays = network.nodes(), leaves = [], hopDelay } = options;
  const senders = sendersOf(options);
  const ids = [...new Set([root ?? [], members, senders, relays].flat())];
  const routes = senders.flatMap((sender) => {
    const delays = new Map([[sender, 0]]);
    for (const _ of ids) {
      for (const [from, delay] of delays) {
        if (from !== sender && leaves.includes(from)) continue;
        const left = delay + (from === sender ? 0 : valueFor(hopDelay, from, 0));
        for (const to of ids) {
          const arrival = left + (network.link(from, to)?.delay ?? Infinity);
          if (arrival < (delays.get(to) ?? Infinity)) delays.set(to, arrival);
        }
      }
    }
    return members.map((id) => delays.get(id) ?? 0);
  });
  return Math.max(0, ...routes);
}

/** The metrics that rest on the senders, and the missed bounds, each as its node and its kind. */
export function floodMetrics(network, options, edges) {
  const { root, members, rent, hopDelay, maxDelay, maxDegree, maxHops, maxStretch } = options;
  const senders = sendersOf(options);
  const linkOf = (a, b) => network.link(a, b);
  const hops = senders.flatMap((sender) => flood(linkOf, edges, sender, hopDelay));
  const worst = (id, field) =>
    Math.max(0, ...hops.filter(({ to }) => to === id).map((hop) => hop[field]));
  const mean = (weight) => hops.reduce((sum, { link }) => sum + link[weight] / senders.length, 0);
  const nodes = [...new Set(edges.flat())];
  const relays = nodes.filter((id) => ![root, ...members, ...senders].includes(id));
  const stretched = maxStretch < Infinity ? maxStretch * farthestPair(network, options) : Infinity;
  const limitOf = (id) => Math.min(stretched, valueFor(maxDelay, id, Infinity));
  const degreeOf = (id) => edges.filter((edge) => edge.includes(id)).length;
  const served = [...new Set(members)];
  return {
    metrics: {
      cost: mean('cost') + relays.reduce((sum, id) => sum + valueFor(rent, id, 0), 0),
      totalDelay: mean('delay'),
      delay: Math.max(0, ...served.map((id) => worst(id, 'delay'))),
      hops: Math.max(0, ...served.map((id) => worst(id, 'count'))),
      relays: relays.length,
    },
    violations: [
      served.filter((id) => !atMost(worst(id, 'delay'), limitOf(id))).map((id) => `${id} delay`),
      served.filter((id) => worst(id, 'count') > (maxHops ?? Infinity)).map((id) => `${id} hops`),
      nodes
        .filter((id) => degreeOf(id) > valueFor(maxDegree, id, Infinity))
        .map((id) => `${id} degree`),
    ]
      .flat()
      .sort(),
  };
}

/** The names of the metrics in which a tree differs from the flood. */
export function differencesFrom({ metrics }, tree) {
  const isNear = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(1, a, b);
  return Object.keys(metrics).filter((name) => !isNear(metrics[name], tree.metrics[name]));
}

export function violationsOf(tree) {
  return tree.violations.map(({ node, bound }) => `${node} ${bound}`).sort();
}
