import type { PlannedFleet } from './planning.js';

/** The plan, with the `feeds` and the `pings` that an Origin takes. An unlimited capacity becomes null. */
export function toJson({ plan, curve, network, options, isModelled }: PlannedFleet): string {
  const { tree, ...figures } = plan;
  const feeds = plan.relays.flatMap((target) => {
    const source = tree?.parent(target);
    return source === undefined ? [] : { source, target, ...network.link(source, target) };
  });
  const pingsOf = (member: string) =>
    new Map(
      [...plan.sites.keys()].flatMap((site): [string, number][] => {
        const delay = site === member ? 0 : network.link(site, member)?.delay;
        return delay === undefined ? [] : [[site, delay]];
      }),
    );
  const whole = {
    root: options.root,
    ...figures,
    edges: tree?.edges,
    feeds,
    pings: new Map(options.members.map((member) => [member, pingsOf(member)])),
    isModelled,
    curve: [...curve].map(([count, { relays, mean, worst, share, cost, violations }]) => ({
      count,
      relays,
      mean,
      worst,
      share,
      cost: cost.total,
      missedLimits: violations.length,
    })),
  };
  return JSON.stringify(whole, (_, value) =>
    value instanceof Map ? Object.fromEntries(value) : value,
  );
}
